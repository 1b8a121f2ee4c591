---
# The building play proves the GPUs of the hosts that enter it.
- name: Prove the GPUs
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'gpu', differing=false, proving=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: "'gpu' not in group_names or 'gpu' in __gpufleet_plan.builds"
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/prove.yml
      tags: [always]
