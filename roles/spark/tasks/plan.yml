---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [spark]

- name: Survey a master that is outside the play  # noqa: run-once[task] All hosts of a play share one master.
  gpufleet.cluster.survey:
    roles: [spark]
  delegate_to: "{{ spark_master_host }}"
  run_once: true
  when: spark_master_host not in ansible_play_hosts_all

- name: Plan
  gpufleet.cluster.plan:
    role: spark
    topology_only: "{{ __spark_topology_only | default(__gpufleet_upgrading | default(false)) }}"
  register: __spark
