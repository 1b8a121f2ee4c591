---
- name: Set the GPUs up
  ansible.builtin.import_playbook: ../../../site.yml

- name: Give users workspaces, which site.yml does only on HTCondor's submit hosts
  hosts: gpu
  gather_facts: false
  become: true
  roles:
    - gpufleet.cluster.cuda_workspace
