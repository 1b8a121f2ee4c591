---
- name: Find the master
  ansible.builtin.import_tasks: plan.yml
  vars:
    __spark_topology_only: true

- name: Run a job on every idle worker  # noqa: run-once[task] All hosts of a play share one master.
  gpufleet.cluster.spark_proof:
    url: "{{ __spark.present_web_url }}"
    names: "{{ __spark.names }}"
    source: "{{ lookup('ansible.builtin.file', 'CountPrimes.java') }}"
    user: "{{ __spark.user }}"
    seconds: "{{ spark_timeout }}"
  delegate_to: "{{ spark_master_host }}"
  run_once: true
  when: not ansible_check_mode
