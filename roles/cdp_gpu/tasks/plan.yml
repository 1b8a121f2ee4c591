---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [cdp_gpu]

- name: Plan
  gpufleet.cluster.plan:
    role: cdp_gpu
    topology_only: "{{ __gpufleet_upgrading | default(false) }}"
  register: __cdp_gpu
  any_errors_fatal: true  # Nothing is written while any host is unfit.
