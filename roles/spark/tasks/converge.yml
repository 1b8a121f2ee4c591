---
- name: Survey and plan
  ansible.builtin.import_tasks: plan.yml

- name: Remove
  ansible.builtin.include_tasks: remove.yml
  when: spark_state == 'absent'

- name: Install and configure
  ansible.builtin.include_tasks: configure.yml
  when: spark_state == 'present'
