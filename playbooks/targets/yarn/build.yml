---
- name: Offer GPUs to Apache YARN
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'yarn', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  vars:
    rapids_master: yarn
    rapids_gpu_hosts: "{{ groups.yarn_nodemanager | default([]) | intersect(groups.gpu | default([])) }}"
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'yarn', member=true)
      tags: [always]
  tasks:
    - name: Set up the host
      block:
        - name: Configure YARN
          ansible.builtin.import_role:
            name: gpufleet.cluster.yarn_gpu

        - name: Add RAPIDS
          ansible.builtin.import_role:
            name: gpufleet.cluster.rapids
          when: "'yarn_nodemanager' in group_names or 'yarn_client' in group_names"

        - name: Run the closing job, once YARN shows the GPUs
          ansible.builtin.include_role:
            name: gpufleet.cluster.yarn_gpu
            tasks_from: prove.yml
          when: inventory_hostname in (groups.yarn_client | default([]))[:1] and __yarn_gpu_verified | default({}) is not skipped
          tags: [prove]
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml
