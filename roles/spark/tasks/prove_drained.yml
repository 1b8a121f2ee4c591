---
# An entry point, for a drained worker: run `plan.yml` first.
- name: Run a job on this worker alone
  gpufleet.cluster.spark_proof:
    url: "{{ __spark.web_url }}"
    names: "{{ __spark.names }}"
    source: "{{ lookup('ansible.builtin.file', 'CountPrimes.java') }}"
    user: "{{ __spark.user }}"
    seconds: "{{ spark_timeout }}"
    drained: "{{ __spark.address }}"
  when: __spark.has_worker
