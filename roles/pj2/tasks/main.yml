---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [pj2]

- name: Survey a Tracker that is outside the play  # noqa: run-once[task] All hosts of a play share one Tracker.
  gpufleet.cluster.survey:
    roles: [pj2]
  delegate_to: "{{ pj2_tracker_host | default(inventory_hostname, true) }}"
  run_once: true
  when: pj2_tracker_host | default(inventory_hostname, true) not in ansible_play_hosts_all

- name: Read the archive and the patches on the controller
  gpufleet.cluster.pj2_inputs:
  register: __pj2_inputs

- name: Plan
  gpufleet.cluster.plan:
    role: pj2
  register: __pj2

- name: Install or remove
  ansible.builtin.include_tasks:
    file: "{{ 'remove.yml' if pj2_state == 'absent' else 'install.yml' }}"
  when: __pj2.act or pj2_state == 'absent'

- name: Tell hosts outside the play who has joined or left  # noqa: run-once[task] ignore-errors All plans hold the same news.
  gpufleet.cluster.firewall:
    name: pj2
    joining: "{{ __pj2.joining }}"
    leaving: "{{ __pj2.leaving }}"
  delegate_to: "{{ item }}"
  vars:
    __pj2_failed: "{{ ansible_play_hosts_all | difference(ansible_play_hosts + __pj2.to_tell) }}"  # They still serve jobs.
  loop: "{{ (__pj2_failed if __pj2.is_news | default(false) else []) + __pj2.to_tell }}"
  run_once: true
  ignore_unreachable: true
  ignore_errors: true  # Otherwise run_once ends the play at an unreachable host, even an ignored one.
  failed_when: false  # One that cannot be told learns it in its own next run.

- name: Switch to the build, and install the pj2 command and the firewall
  gpufleet.cluster.service:
    role: pj2
  when: pj2_state == 'present'
  register: __pj2_configured

- name: Survey the result for the daemons' roles  # noqa: no-handler They need it within this play.
  gpufleet.cluster.survey:
    roles: [pj2]
    fresh: true
  when: __pj2_configured is changed and not ansible_check_mode
