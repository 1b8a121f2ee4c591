---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [pj2_launcher]

- name: Plan
  gpufleet.cluster.plan:
    role: pj2_launcher
    topology_only: "{{ __gpufleet_upgrading | default(false) }}"
  register: __pj2_launcher
