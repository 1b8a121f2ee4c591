---
- name: Find the master
  ansible.builtin.import_tasks: plan.yml
  vars:
    __spark_topology_only: true

- name: Prove the cluster
  ansible.builtin.import_tasks: prove.yml
