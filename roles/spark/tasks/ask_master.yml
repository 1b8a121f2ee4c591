---
- name: Ask the master whether jobs are running  # noqa: run-once[task] All hosts of a play share one master.
  gpufleet.cluster.spark_master_info:
    url: "{{ __spark.present_web_url }}"
    names: "{{ __spark.names }}"
    may_be_down: true
  delegate_to: "{{ spark_master_host }}"
  run_once: true
  register: __spark_before
