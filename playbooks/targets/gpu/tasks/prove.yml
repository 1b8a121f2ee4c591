---
- name: Prove the host
  tags: [prove]
  block:
    - name: Run a kernel on every idle GPU
      ansible.builtin.import_role:
        name: gpufleet.cluster.gpu_validate
        tasks_from: prove.yml
        rolespec_validate: false
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
