---
- name: Register with the Tracker
  gpufleet.cluster.pj2_registration:
    url: "{{ __pj2_launcher.url }}"
    name: "{{ __pj2_launcher.node }}"
    cores: "{{ omit if pj2_launcher_cores | default('') in ['', none] else pj2_launcher_cores }}"
    gpus: "{{ omit if pj2_launcher_gpus | default('') in ['', none] else pj2_launcher_gpus }}"
    wait: 0
    when_busy: "{{ 'kill' if gpufleet_restart | default(false) | gpufleet.cluster.flag else 'defer' }}"
    timeout: "{{ pj2_launcher_timeout }}"
  register: __pj2_launcher_node
  # A dry run has not started the Tracker, or opened its firewall to a new node.
  failed_when:
    - __pj2_launcher_node is failed
    - not (ansible_check_mode and __pj2_launcher_node.gpufleet.problems[0].code | default('') == 'scheduler_unreachable')
