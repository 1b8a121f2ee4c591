---
- name: Set up the host
  block:
    - name: Run the Launcher
      ansible.builtin.import_role:
        name: gpufleet.cluster.pj2_launcher
        tasks_from: converge.yml
        rolespec_validate: false
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
