---
- name: Run the schedulers' {{ __upgrade_entry }}
  ansible.builtin.include_role:
    name: gpufleet.cluster.{{ __upgrade_role }}
    tasks_from: "{{ __upgrade_entry }}.yml"
  loop: "{{ __upgrade_roles }}"
  loop_control:
    loop_var: __upgrade_role
