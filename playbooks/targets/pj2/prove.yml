---
- name: Prove the PJ2 cluster
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2_launcher', proving=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: >-
        'pj2_launcher' not in group_names or ansible_check_mode
        or 'absent' in [pj2_state | default(''), pj2_launcher_state | default('')]
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/prove.yml
      tags: [always]
