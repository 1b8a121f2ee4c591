---
- name: Install Parallel Java 2
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2', differing=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: "'pj2' not in __gpufleet_plan.builds | default([])"
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/install.yml
      tags: [always]

- name: Run the PJ2 Tracker
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2_tracker', differing=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: "'pj2' not in __gpufleet_plan.builds | default([]) or 'pj2_tracker' not in group_names"
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/tracker.yml
      tags: [always]

- name: Run the PJ2 Launchers
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2_launcher', differing=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: "'pj2' not in __gpufleet_plan.builds | default([]) or 'pj2_launcher' not in group_names"
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/launcher.yml
      tags: [always]
