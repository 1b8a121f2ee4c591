---
# An entry point: run `plan.yml` first. `resume.yml` undoes it.
- name: Drain the worker, or return it
  gpufleet.cluster.spark_drain:
    url: "{{ __spark.present_web_url }}"
    address: "{{ __spark.worker_page.address }}"
    web_port: "{{ __spark.worker_page.port }}"
    state: "{{ __spark_worker_state | default('drained') }}"
    seconds: "{{ gpufleet_drain_seconds | default(omit) }}"
    kill: "{{ gpufleet_drain_kill | default(omit) }}"
    for_upgrade: "{{ __gpufleet_upgrading | default(false) }}"
  when: __spark.has_worker and not ansible_check_mode
