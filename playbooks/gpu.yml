---
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [gpu]

- name: GPUs
  ansible.builtin.import_playbook: targets/gpu/build.yml

- name: Prove the GPUs
  ansible.builtin.import_playbook: targets/gpu/prove.yml

- name: CUDA workspaces
  ansible.builtin.import_playbook: targets/gpu/workspaces.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
