---
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [cdp]

- name: Cloudera
  ansible.builtin.import_playbook: targets/cdp/build.yml

- name: Prove
  ansible.builtin.import_playbook: targets/cdp/prove.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
