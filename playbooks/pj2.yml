---
- name: Survey, resolve and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [pj2]

- name: Parallel Java 2
  ansible.builtin.import_playbook: targets/pj2/build.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
