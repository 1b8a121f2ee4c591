---
- name: Set up the host
  vars:
    __spark_rapids_leaves: "{{ 'absent' in [spark_state | default('present'), rapids_state | default('present')] }}"
  block:
    - name: Install the JDK
      ansible.builtin.import_role:
        name: gpufleet.cluster.jdk
        rolespec_validate: false
      when: jdk_state | default('present') != 'absent'

    # Before Spark, since a worker gets executors as soon as it registers.
    - name: Add RAPIDS, XGBoost and S3
      ansible.builtin.include_role:
        name: gpufleet.cluster.rapids
        rolespec_validate: false
      when: "'rapids' in __gpufleet_plan.roles.spark and not __spark_rapids_leaves | bool"

    - name: Run Spark
      ansible.builtin.import_role:
        name: gpufleet.cluster.spark
        tasks_from: converge.yml
        rolespec_validate: false

    - name: Remove RAPIDS, now that no job needs it
      ansible.builtin.include_role:
        name: gpufleet.cluster.rapids
        rolespec_validate: false
      when: __spark_rapids_leaves | bool
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
