---
- name: Set up the host
  block:
    - name: Install the JDK
      ansible.builtin.import_role:
        name: gpufleet.cluster.jdk
        rolespec_validate: false
      when: jdk_state | default('present') != 'absent'

    - name: Build PJ2
      ansible.builtin.import_role:
        name: gpufleet.cluster.pj2
        rolespec_validate: false
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
