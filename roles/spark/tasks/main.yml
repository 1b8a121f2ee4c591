---
- name: Converge
  ansible.builtin.import_tasks: converge.yml

- name: Prove
  ansible.builtin.include_tasks:
    file: prove.yml
    apply:
      tags: [prove]
  when: spark_state == 'present' and not ansible_check_mode
  tags: [prove]
