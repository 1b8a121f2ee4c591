---
# An entry point, for a drained node: run `plan.yml` first.
- name: Run a job on this node without the Tracker
  gpufleet.cluster.pj2_proof:
    url: "{{ __pj2_launcher.url }}"
    seconds: "{{ pj2_launcher_timeout }}"
    node: "{{ __pj2_launcher.node }}"
    drained: true
  when: __pj2_launcher.installed
