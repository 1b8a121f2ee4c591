---
- name: Unlock a host that has failed
  gpufleet.cluster.lock:
    state: released
  ignore_unreachable: true

- name: Unlock the hosts of other plays, since no host is left in this one
  when: ansible_play_batch | length == 0
  block:
    - name: List the hosts that are still locked  # noqa: run-once[task] These plays use the linear strategy.
      gpufleet.cluster.lock:
        state: listed
      run_once: true
      register: __gpufleet_locks

    - name: Unlock them until they are next used  # noqa: run-once[task] ignore-errors As above.
      gpufleet.cluster.lock:
        state: suspended
      delegate_to: "{{ item }}"
      loop: "{{ __gpufleet_locks.held | default([]) }}"
      run_once: true
      ignore_unreachable: true
      ignore_errors: true  # One host that is down must not keep the others locked.
