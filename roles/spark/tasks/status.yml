---
# An entry point, for the master. It changes nothing.
- name: Find the master
  ansible.builtin.import_tasks: plan.yml
  vars:
    __spark_topology_only: true

- name: Read the master
  gpufleet.cluster.spark_master_info:
    url: "{{ __spark.present_web_url }}"
  register: __spark_status
