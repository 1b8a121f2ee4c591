---
# It changes nothing. A scheduler is read on its head, even if the limit holds only workers.
- name: Compare the schedulers with the inventory
  hosts: "{{ lookup('gpufleet.cluster.hosts', __gpufleet_targets | default('all')) }}"
  gather_facts: false
  become: true
  vars_files: [../targets/spark/vars.yml]
  tasks:
    - name: Ask the node
      gpufleet.cluster.status:
        step: ask
      vars:
        ansible_become: false
      register: __status

    - name: Read a scheduler
      ansible.builtin.include_tasks: tasks/status_read.yml
      loop: "{{ __status.to_read }}"
      loop_control:
        loop_var: __status_read
        label: "{{ __status_read.target }}"

    - name: Say whether the node is in service
      gpufleet.cluster.status:
        step: report
