---
# After the schedulers, one of which may create the users' accounts.
- name: Give users CUDA workspaces
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'gpu', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  tasks:
    - name: End the play for other hosts, and for a submit host that has its workspaces
      ansible.builtin.meta: end_host
      when: "'gpu' not in group_names or not __gpufleet_resolved.workspace_users or __cuda_workspace is defined"
      tags: [always]

    - name: Set up the host
      block:
        - name: Run the role cuda_workspace
          ansible.builtin.include_role:
            name: gpufleet.cluster.cuda_workspace
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml
