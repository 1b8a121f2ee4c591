---
- name: Survey, resolve and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [htcondor]

- name: HTCondor
  ansible.builtin.import_playbook: targets/htcondor/build.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
