---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [htcondor]

- name: Survey a manager that is outside the play  # noqa: run-once[task] All hosts of a play share one manager.
  gpufleet.cluster.survey:
    roles: [htcondor]
  delegate_to: "{{ htcondor_manager_host }}"
  run_once: true
  when: htcondor_manager_host not in ansible_play_hosts_all

- name: Plan
  gpufleet.cluster.plan:
    role: htcondor
    topology_only: "{{ __gpufleet_upgrading | default(false) }}"
  register: __htcondor
