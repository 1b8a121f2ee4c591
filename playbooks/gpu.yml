---
- name: Survey, resolve and lock
  ansible.builtin.import_playbook: steps/prepare.yml
  vars: &targets
    __gpufleet_targets: [gpu]

- name: GPUs
  ansible.builtin.import_playbook: steps/gpu.yml

- name: CUDA workspaces
  ansible.builtin.import_playbook: steps/workspaces.yml

- name: Finish
  ansible.builtin.import_playbook: steps/finish.yml
  vars: *targets
