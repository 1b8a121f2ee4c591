---
- name: Offer GPUs to Apache YARN
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'yarn', differing=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml, build_vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: "'yarn' not in __gpufleet_plan.builds | default([])"
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/build.yml
      tags: [always]
