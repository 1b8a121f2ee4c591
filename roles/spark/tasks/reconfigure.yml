---
# An entry point: follows a new JDK. A drained worker starts on it as it returns.
- name: Survey and plan
  ansible.builtin.import_tasks: plan.yml

- name: Ask the master whether jobs are running
  ansible.builtin.import_tasks: ask_master.yml

- name: Point Spark at the JDK
  gpufleet.cluster.spark_java:
    restart_master: "{{ __spark_may_restart }}"
