---
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [yarn]

- name: YARN
  ansible.builtin.import_playbook: targets/yarn/build.yml

- name: Prove
  ansible.builtin.import_playbook: targets/yarn/prove.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
