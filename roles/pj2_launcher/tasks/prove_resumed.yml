---
# An entry point, for a node that has returned: run `plan.yml` first.
- name: Run jobs on this node and its GPUs, if it is idle
  gpufleet.cluster.pj2_proof:
    url: "{{ __pj2_launcher.url }}"
    seconds: "{{ pj2_launcher_timeout }}"
    node: "{{ __pj2_launcher.node }}"
  when: __pj2_launcher.installed
