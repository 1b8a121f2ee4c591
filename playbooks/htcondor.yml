---
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [htcondor]

- name: HTCondor
  ansible.builtin.import_playbook: targets/htcondor/build.yml

- name: Prove
  ansible.builtin.import_playbook: targets/htcondor/prove.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
