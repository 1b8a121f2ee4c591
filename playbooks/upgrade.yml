---
# Moves a cluster that is in use to newly pinned driver, CUDA and JDK versions: a canary first, then batches.
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &run
    __gpufleet_targets: [all]
    __gpufleet_upgrading: true

- name: Upgrade
  ansible.builtin.import_playbook: common/upgrade.yml
  vars: *run

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *run
