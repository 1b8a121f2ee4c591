---
# An entry point, for the Tracker's host. It changes nothing.
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [pj2_tracker]

- name: Find the Tracker
  gpufleet.cluster.plan:
    role: pj2_tracker
    topology_only: true
  register: __pj2_tracker

- name: Read the Tracker
  gpufleet.cluster.pj2_tracker_info:
    url: "{{ __pj2_tracker.url }}"
  register: __pj2_tracker_status

- name: Fail a Tracker that starts no more tasks
  gpufleet.cluster.refuse:
    problems: "{{ __pj2_tracker.problems }}"
  when: __pj2_tracker.problems | length > 0
