---
- name: Build the Spark cluster
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'spark', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: [vars.yml]
  vars:
    __spark_rapids_leaves: "{{ 'absent' in [spark_state | default('present'), rapids_state | default('present')] }}"
    __spark_rapids_wanted: >-
      {{ spark_gpu_hosts | length > 0 or rapids_s3 | default(false) | gpufleet.cluster.flag or rapids_xgboost | default(false) | gpufleet.cluster.flag
         or rapids_xgboost_version is defined or rapids_s3_access_key is defined or rapids_s3_secret_key is defined }}
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'spark', member=true)
      tags: [always]
  tasks:
    - name: Set up the host
      block:
        - name: Install the JDK
          ansible.builtin.import_role:
            name: gpufleet.cluster.jdk
          when: jdk_state | default('present') != 'absent'

        # Before Spark, since a worker gets executors as soon as it registers.
        - name: Add RAPIDS, XGBoost and S3
          ansible.builtin.include_role:
            name: gpufleet.cluster.rapids
          when: __spark_rapids_wanted | bool and not __spark_rapids_leaves | bool

        - name: Run Spark
          ansible.builtin.import_role:
            name: gpufleet.cluster.spark

        - name: Remove RAPIDS, now that no job needs it
          ansible.builtin.include_role:
            name: gpufleet.cluster.rapids
          when: __spark_rapids_leaves | bool

        - name: Prove the GPUs  # noqa: run-once[task] All hosts of a play share one master.
          ansible.builtin.import_role:
            name: gpufleet.cluster.rapids
            tasks_from: prove.yml
          vars:
            __rapids_user: spark
            __rapids_standalone: {url: "{{ __spark.web_url }}", names: "{{ __spark.names }}"}
          run_once: true
          when:
            - spark_gpu_hosts | length > 0 and not __spark_rapids_leaves | bool
            - __spark is defined and not __spark_held | bool
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml
