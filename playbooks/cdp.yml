---
- name: Survey, resolve and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [cdp]

- name: Cloudera
  ansible.builtin.import_playbook: targets/cdp/build.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
