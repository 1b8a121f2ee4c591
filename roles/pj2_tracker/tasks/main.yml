---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [pj2_tracker]
    fresh: true  # A job may have started since the playbook's survey.

- name: Plan
  gpufleet.cluster.plan:
    role: pj2_tracker
  register: __pj2_tracker

- name: Run the Tracker, or remove it
  gpufleet.cluster.service:
    role: pj2_tracker
    restart: "{{ __pj2_tracker.may_restart }}"
  when: not (ansible_check_mode and __pj2_tracker is changed)
  register: __pj2_tracker_service

- name: Open the ports that the Tracker has left
  gpufleet.cluster.firewall:
    name: pj2
    ports: "{{ __pj2_tracker.ports }}"
  when: __pj2_tracker.leaves_ports | default(false) and not ansible_check_mode and not __pj2_tracker_service.gpufleet.pending

- name: Wait for the Tracker's pages
  gpufleet.cluster.pj2_tracker_info:
    url: "{{ __pj2_tracker.url }}"
    timeout: "{{ pj2_tracker_timeout }}"
  when:
    - __pj2_tracker_service is changed or not __pj2_tracker.answers
    - not __pj2_tracker.leaves and not ansible_check_mode
