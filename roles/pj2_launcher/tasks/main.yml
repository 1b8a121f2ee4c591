---
- name: Converge
  ansible.builtin.import_tasks: converge.yml

- name: Prove
  ansible.builtin.include_tasks:
    file: prove.yml
    apply:
      tags: [prove]
  when: "'absent' not in [pj2_launcher_state, pj2_state | default('present')] and not ansible_check_mode"
  tags: [prove]
