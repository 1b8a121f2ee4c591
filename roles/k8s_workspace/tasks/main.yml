---
- name: Set the workspaces up
  gpufleet.cluster.k8s_workspace:
  register: __k8s_workspace

# Under `--tags prove` the first task has not run, and every pod that is meant to run is proved.
- name: Prove each pod with nvidia-smi and a compiled kernel
  gpufleet.cluster.k8s_workspace:
    prove: true
    only: "{{ __k8s_workspace.started | default(omit) }}"
  when: __k8s_workspace is undefined or __k8s_workspace.started | length > 0
  tags: [prove]

- name: Say how to reach the workspaces
  ansible.builtin.debug:
    msg: "{{ __k8s_workspace.gpufleet.notes }}"
  when: __k8s_workspace.gpufleet.notes | length > 0
