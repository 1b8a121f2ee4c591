---
- name: Run the closing jobs
  tags: [prove]
  block:
    - name: Run jobs on every idle node
      ansible.builtin.import_role:
        name: gpufleet.cluster.pj2_launcher
        tasks_from: prove.yml
        rolespec_validate: false
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
