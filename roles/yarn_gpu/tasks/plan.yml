---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [yarn_gpu]

- name: Plan
  gpufleet.cluster.plan:
    role: yarn_gpu
    topology_only: "{{ __gpufleet_upgrading | default(false) }}"
  register: __yarn_gpu
