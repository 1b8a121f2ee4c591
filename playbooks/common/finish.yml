---
# What every playbook ends with.
- name: Finish
  hosts: "{{ lookup('gpufleet.cluster.hosts', __gpufleet_targets | default('all'), differing=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  tags: [always]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not __gpufleet_plan.builds | default([])

    - name: Do the last work under the lock
      block:
        - name: Remove the JDK, now that the daemons that ran on it are gone
          ansible.builtin.include_role:
            name: gpufleet.cluster.jdk
          when: jdk_state | default('present') == 'absent' and __gpufleet_upgrading is undefined
      always:
        - name: Unlock the hosts
          gpufleet.cluster.lock:
            state: released
          ignore_unreachable: "{{ __gpufleet_upgrading is defined }}"  # The next task must still report on such a host.

    - name: Say what is left to know or do
      gpufleet.cluster.final_report:
