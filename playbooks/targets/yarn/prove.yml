---
- name: Prove Apache YARN
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'yarn_client', proving=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml, build_vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: inventory_hostname not in (groups.yarn_client | default([]))[:1] or not rapids_gpu_hosts or __yarn_gpu_verified | default({}) is skipped
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/prove.yml
      tags: [always]
