---
# For the `always` of a play's tasks. When all of a play's hosts fail, Ansible may never get to the play that unlocks.
- name: Unlock on failure
  ansible.builtin.include_tasks:
    file: unlock.yml
    apply:
      tags: [always]
  when: inventory_hostname not in ansible_play_hosts
  tags: [always]
