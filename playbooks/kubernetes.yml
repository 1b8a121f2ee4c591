---
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [kubernetes]

- name: Kubernetes
  ansible.builtin.import_playbook: targets/kubernetes/build.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets
