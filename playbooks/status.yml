---
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the groups
      gpufleet.cluster.preflight:
        targets: [all]

- name: Look for nodes that gpufleet has drained
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'all') }}"
  gather_facts: false
  vars:
    ansible_become: false
  tasks:
    - name: Ask the node
      gpufleet.cluster.drained:

- name: Read Parallel Java 2
  hosts: "{{ (groups.pj2_tracker | default([]))[:1] or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Read the scheduler
      ansible.builtin.include_role:
        name: gpufleet.cluster.pj2_tracker
        tasks_from: status.yml

- name: Read Spark
  hosts: "{{ (groups.spark_master | default([]))[:1] or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Read the scheduler
      ansible.builtin.include_role:
        name: gpufleet.cluster.spark
        tasks_from: status.yml
      vars:
        spark_master_host: "{{ inventory_hostname }}"

- name: Read Apache YARN
  hosts: "{{ (groups.yarn_client | default([]) + groups.yarn_resourcemanager | default([]))[:1] or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Read the scheduler
      ansible.builtin.include_role:
        name: gpufleet.cluster.yarn_gpu
        tasks_from: status.yml

- name: Read Cloudera's YARN
  hosts: "{{ (groups.cdp_edge | default([]) + groups.cdp_nodemanager | default([]))[:1] or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Read the scheduler
      ansible.builtin.include_role:
        name: gpufleet.cluster.cdp_gpu
        tasks_from: status.yml

- name: Read HTCondor
  hosts: "{{ (groups.htcondor_manager | default([]))[:1] or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Read the scheduler
      ansible.builtin.include_role:
        name: gpufleet.cluster.htcondor
        tasks_from: status.yml
