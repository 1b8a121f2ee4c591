---
- name: Set up the host
  block:
    - name: Run the role cuda_workspace
      ansible.builtin.import_role:
        name: gpufleet.cluster.cuda_workspace
        rolespec_validate: false
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
