---
- name: Install Parallel Java 2
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'pj2', member=true)
      tags: [always]
  tasks:
    - name: Set up the host
      block:
        - name: Install the JDK
          ansible.builtin.import_role:
            name: gpufleet.cluster.jdk
          when: jdk_state | default('present') != 'absent'

        - name: Build PJ2
          ansible.builtin.import_role:
            name: gpufleet.cluster.pj2
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml

- name: Run the PJ2 Tracker
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2_tracker', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'pj2_tracker', member=true)
      tags: [always]
  tasks:
    - name: Set up the host
      block:
        - name: Run the Tracker
          ansible.builtin.import_role:
            name: gpufleet.cluster.pj2_tracker
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml

- name: Run the PJ2 Launchers
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'pj2_launcher', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'pj2_launcher', member=true)
      tags: [always]
  tasks:
    - name: Set up the host
      block:
        - name: Run the Launcher
          ansible.builtin.import_role:
            name: gpufleet.cluster.pj2_launcher
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml
