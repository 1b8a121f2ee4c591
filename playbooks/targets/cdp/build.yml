---
- name: Offer GPUs to Cloudera's YARN
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'cdp', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  vars:
    rapids_master: yarn
    rapids_gpu_hosts: "{{ groups.cdp_nodemanager | default([]) | intersect(groups.gpu | default([])) }}"
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'cdp', member=true)
      tags: [always]
  tasks:
    - name: Set up the host
      block:
        - name: Configure YARN
          ansible.builtin.import_role:
            name: gpufleet.cluster.cdp_gpu

        - name: Add RAPIDS
          ansible.builtin.import_role:
            name: gpufleet.cluster.rapids

        - name: Run the closing job, once YARN shows the GPUs
          ansible.builtin.include_role:
            name: gpufleet.cluster.cdp_gpu
            tasks_from: prove.yml
          when: inventory_hostname == cdp_gpu_edge_host and __cdp_gpu_verified | default({}) is not skipped
          tags: [prove]
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml
