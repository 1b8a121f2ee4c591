---
- name: Set up the host
  block:
    - name: Run HTCondor
      ansible.builtin.import_role:
        name: gpufleet.cluster.htcondor
        tasks_from: converge.yml
        rolespec_validate: false

    - name: Let users build for the pool's GPUs
      ansible.builtin.include_role:
        name: gpufleet.cluster.{{ __htcondor_tool }}
        rolespec_validate: false
      loop: "{{ __gpufleet_plan.roles.htcondor | reject('eq', 'htcondor') }}"
      loop_control:
        loop_var: __htcondor_tool
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
