---
- name: Survey and plan
  ansible.builtin.import_tasks: plan.yml

- name: Remove
  ansible.builtin.include_tasks: remove.yml
  when: htcondor_state == 'absent' and __htcondor.remove

- name: Install, configure and prove
  ansible.builtin.include_tasks: configure.yml
  when: htcondor_state == 'present'

- name: Prove alone, under `--tags prove`
  ansible.builtin.include_tasks: prove.yml
  when: htcondor_state == 'present'
  tags: [never, prove]
