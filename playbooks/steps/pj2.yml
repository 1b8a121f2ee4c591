---
- name: Install Parallel Java 2
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2', company=true) }}"
  gather_facts: false
  become: true
  vars_files: [../vars/pj2.yml]
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'pj2', member=true)
      tags: [always]
  roles:
    - role: gpufleet.cluster.jdk
      when: jdk_state | default('present') != 'absent'
    - role: gpufleet.cluster.pj2

- name: Run the PJ2 Tracker
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2_tracker', company=true) }}"
  gather_facts: false
  become: true
  vars_files: [../vars/pj2.yml]
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'pj2_tracker', member=true)
      tags: [always]
  roles:
    - gpufleet.cluster.pj2_tracker

- name: Run the PJ2 Launchers
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2_launcher', company=true) }}"
  gather_facts: false
  become: true
  vars_files: [../vars/pj2.yml]
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'pj2_launcher', member=true)
      tags: [always]
  roles:
    - gpufleet.cluster.pj2_launcher
