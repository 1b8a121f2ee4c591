---
- name: Prove the Spark cluster
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'spark', proving=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: "'spark' not in __gpufleet_plan.roles | default({}) or spark_state | default('') == 'absent' or ansible_check_mode"
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/prove.yml
      tags: [always]
