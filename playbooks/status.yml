---
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the groups
      gpufleet.cluster.preflight:
        targets: [all]

- name: Read the schedulers
  ansible.builtin.import_playbook: common/status.yml
