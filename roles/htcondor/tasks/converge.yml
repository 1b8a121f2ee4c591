---
- name: Survey and plan
  ansible.builtin.import_tasks: plan.yml

- name: Remove
  ansible.builtin.include_tasks: remove.yml
  when: htcondor_state == 'absent' and __htcondor.remove

- name: Install and configure
  ansible.builtin.include_tasks: configure.yml
  when: htcondor_state == 'present'
