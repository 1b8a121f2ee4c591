---
- name: Set up the host
  block:
    - name: Configure YARN
      ansible.builtin.import_role:
        name: gpufleet.cluster.yarn_gpu
        rolespec_validate: false

    - name: Add RAPIDS
      ansible.builtin.import_role:
        name: gpufleet.cluster.rapids
        rolespec_validate: false
      when: "'rapids' in __gpufleet_plan.roles.yarn"
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
