---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [pj2_launcher]

- name: Find the Tracker
  gpufleet.cluster.plan:
    role: pj2_launcher
    topology_only: true
  register: __pj2_launcher

- name: Run jobs on every idle node  # noqa: run-once[task] All hosts of a play share one Tracker.
  gpufleet.cluster.pj2_proof:
    url: "{{ __pj2_launcher.url }}"
    seconds: "{{ pj2_launcher_timeout }}"
  delegate_to: "{{ pj2_tracker_host | default(inventory_hostname, true) }}"
  run_once: true
  when: not ansible_check_mode
