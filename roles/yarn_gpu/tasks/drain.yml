---
# An entry point, for a NodeManager's host: run `plan.yml` first. `resume.yml` undoes it.
- name: Drain the NodeManager, or return it
  gpufleet.cluster.yarn_drain:
    access: "{{ __yarn_gpu_access }}"
    aliases: "{{ __yarn_gpu.node.aliases }}"
    unit: "{{ yarn_gpu_nodemanager_unit | default(omit, true) }}"
    state: "{{ __yarn_gpu_node_state | default('drained') }}"
    seconds: "{{ gpufleet_drain_seconds | default(omit) }}"
    kill: "{{ gpufleet_drain_kill | default(omit) }}"
    for_upgrade: "{{ __gpufleet_upgrading | default(false) }}"
  when: not ansible_check_mode
