---
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [pj2]

- name: Parallel Java 2
  ansible.builtin.import_playbook: targets/pj2/build.yml

- name: Prove
  ansible.builtin.import_playbook: targets/pj2/prove.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
