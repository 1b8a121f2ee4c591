---
# For the `always` of a play's tasks. When all of a play's hosts fail, Ansible never gets to the play that unlocks.
- name: Unlock a host that has failed
  gpufleet.cluster.lock:
    state: released
  ignore_unreachable: true
  when: inventory_hostname not in ansible_play_hosts
  tags: [always]
