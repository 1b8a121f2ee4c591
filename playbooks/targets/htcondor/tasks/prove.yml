---
- name: Run the closing job
  tags: [prove]
  block:
    - name: Run a job on every idle machine
      ansible.builtin.import_role:
        name: gpufleet.cluster.htcondor
        tasks_from: prove.yml
        rolespec_validate: false
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
