---
- name: Build the HTCondor pool
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'htcondor', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'htcondor', member=true)
      tags: [always]
  tasks:
    - name: Set up the host
      block:
        - name: Run HTCondor
          ansible.builtin.import_role:
            name: gpufleet.cluster.htcondor

        - name: Let users build for the pool's GPUs
          ansible.builtin.include_role:
            name: gpufleet.cluster.{{ __htcondor_tool }}
          loop: [cuda, cuda_workspace]
          loop_control:
            loop_var: __htcondor_tool
          vars:
            cuda_gpu_hosts: "{{ htcondor_gpu_hosts }}"
            cuda_workspace_gpu_hosts: "{{ htcondor_gpu_hosts }}"
            cuda_workspace_users: "{{ (__htcondor.users | default([]) + __gpufleet_resolved.workspace_users) | unique }}"
          when: inventory_hostname in htcondor_submit_hosts and htcondor_gpu_hosts | length > 0
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml
