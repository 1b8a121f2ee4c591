---
# An entry point: follows a new JDK or toolkit.
- name: Run the role
  ansible.builtin.import_tasks: main.yml
