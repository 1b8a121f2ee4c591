---
- name: Offer GPUs to a YARN that has no Spark
  hosts: yarn_nodemanager
  gather_facts: false
  become: true
  roles:
    - gpufleet.cluster.yarn_gpu
