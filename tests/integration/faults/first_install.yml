---
- name: Install the driver and CUDA
  ansible.builtin.import_playbook: ../../../playbooks/gpu.yml

- name: Install the JDK
  hosts: gpu
  gather_facts: false
  become: true
  roles:
    - gpufleet.cluster.jdk
