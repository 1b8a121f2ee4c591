---
- name: Validate
  ansible.builtin.import_tasks: validate.yml

- name: Prove
  ansible.builtin.import_tasks: prove.yml
