---
- name: Run the closing jobs
  tags: [prove]
  block:
    - name: Run a job on every idle worker
      ansible.builtin.import_role:
        name: gpufleet.cluster.spark
        tasks_from: prove.yml
        rolespec_validate: false

    - name: Prove the GPUs  # noqa: run-once[task] All hosts of a play share one master.
      ansible.builtin.import_role:
        name: gpufleet.cluster.rapids
        tasks_from: prove.yml
        rolespec_validate: false
      vars:
        __rapids_user: spark
        __rapids_standalone: {url: "{{ __spark.web_url }}", names: "{{ __spark.names }}"}
      run_once: true
      when: spark_gpu_hosts | length > 0 and not hostvars[spark_master_host]['__spark_master'].gpufleet.pending | default([])
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
