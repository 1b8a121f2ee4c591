---
# An entry point, for a worker that has returned: run `plan.yml` first.
- name: Run the RAPIDS smoke query
  ansible.builtin.include_role:
    name: gpufleet.cluster.rapids
    tasks_from: prove.yml
    apply:
      throttle: 1
  vars:
    __rapids_user: spark
    __rapids_standalone: {url: "{{ __spark.web_url }}", names: "{{ __spark.names }}"}
  when: __spark.has_worker and inventory_hostname in spark_gpu_hosts
