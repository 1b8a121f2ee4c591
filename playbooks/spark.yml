---
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [spark]

- name: Spark
  ansible.builtin.import_playbook: targets/spark/build.yml

- name: Prove
  ansible.builtin.import_playbook: targets/spark/prove.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
