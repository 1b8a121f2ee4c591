---
- name: Survey and plan
  ansible.builtin.import_tasks: plan.yml

# Hosts that leave go first, so that the closing job sees the cluster that stays.
- name: Remove
  ansible.builtin.include_tasks: remove.yml
  when: spark_state == 'absent'

- name: Install, configure and prove
  ansible.builtin.include_tasks: configure.yml
  when: spark_state == 'present'

- name: Prove alone, under `--tags prove`
  ansible.builtin.include_tasks:
    file: prove_only.yml
    apply:
      tags: [prove]
  when: spark_state == 'present'
  tags: [never, prove]
