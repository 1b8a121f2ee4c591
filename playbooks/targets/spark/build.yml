---
- name: Build the Spark cluster
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'spark', differing=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: "'spark' not in __gpufleet_plan.builds | default([])"
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/build.yml
      tags: [always]
