---
- name: Run the closing job
  tags: [prove]
  block:
    - name: Run a job on a GPU
      ansible.builtin.include_role:
        name: gpufleet.cluster.cdp_gpu
        tasks_from: prove.yml
        rolespec_validate: false
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
