---
# After the schedulers, one of which may create the users' accounts. A submit host then has its workspaces.
- name: Give users CUDA workspaces
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'gpu', differing=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: >-
        'gpu' not in __gpufleet_plan.builds | default([])
        or 'cuda_workspace' not in __gpufleet_plan.roles.gpu or __cuda_workspace is defined
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/workspaces.yml
      tags: [always]
