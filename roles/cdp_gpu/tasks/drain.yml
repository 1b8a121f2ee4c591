---
# An entry point, for a NodeManager's host: run `plan.yml` first. `resume.yml` undoes it.
- name: Drain the NodeManager, or return it
  gpufleet.cluster.yarn_drain:
    access: "{{ __cdp_gpu_access }}"
    aliases: "{{ __cdp_gpu.node.aliases }}"
    cloudera:
      url: "{{ cdp_gpu_url }}"
      username: "{{ cdp_gpu_username }}"
      password: "{{ cdp_gpu_password }}"
      ca_cert: "{{ __cdp_gpu_ca_cert }}"
      cluster: "{{ cdp_gpu_cluster | default(omit, true) }}"
    state: "{{ __cdp_gpu_node_state | default('drained') }}"
    seconds: "{{ gpufleet_drain_seconds | default(omit) }}"
    kill: "{{ gpufleet_drain_kill | default(omit) }}"
    for_upgrade: "{{ __gpufleet_upgrading | default(false) }}"
  vars:
    ansible_no_target_syslog: true  # In the node's journal, Ansible misses a password that has quotes or backslashes.
  when: __cdp_gpu.has_nodemanager and not ansible_check_mode
