---
# What every playbook ends with.
- name: Finish
  hosts: "{{ lookup('gpufleet.cluster.hosts', __gpufleet_targets | default('all'), company=true) }}"
  gather_facts: false
  become: true
  tags: [always]
  tasks:
    - name: Unlock the hosts that failed  # noqa: run-once[task] ignore-errors These plays use the linear strategy.
      gpufleet.cluster.lock:
        state: released
      delegate_to: "{{ item }}"
      loop: "{{ ansible_play_hosts_all | difference(ansible_play_hosts) }}"
      run_once: true
      ignore_unreachable: true
      ignore_errors: true  # Or `run_once` would end the play for all at one host that is down.
      failed_when: false
      when: ansible_play_hosts_all | length > ansible_play_hosts | length

    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', __gpufleet_targets, member=true)

    - name: Remove the JDK, now that the daemons that ran on it are gone
      ansible.builtin.include_role:
        name: gpufleet.cluster.jdk
      when: jdk_state | default('present') == 'absent' and __gpufleet_upgrading is undefined

    - name: Unlock the hosts
      gpufleet.cluster.lock:
        state: released
      ignore_unreachable: "{{ __gpufleet_upgrading is defined }}"  # Its problems are still to be told.

    - name: Say what is left to know or do
      gpufleet.cluster.conclude:
