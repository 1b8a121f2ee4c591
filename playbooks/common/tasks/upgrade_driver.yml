---
- name: Plan the driver
  ansible.builtin.import_role:
    name: gpufleet.cluster.nvidia_driver
    tasks_from: plan.yml
    rolespec_validate: false

- name: Install and reload it, or reboot with consent
  ansible.builtin.import_role:
    name: gpufleet.cluster.nvidia_driver
    tasks_from: converge.yml
    rolespec_validate: false
