---
- name: Ask the master
  ansible.builtin.import_tasks: ask_master.yml

# With the master, the whole cluster goes, and draining would leave its running jobs nowhere to move to.
- name: Drain the worker
  ansible.builtin.import_tasks: drain.yml
  when: not __spark.all_leave

- name: Remove Spark
  gpufleet.cluster.service:
    role: spark
    restart: "{{ __spark_may_restart or not __spark.all_leave }}"
    hold: true
  register: __spark_removed

- name: Take the users out of the group
  ansible.builtin.include_tasks: users.yml
  when: __spark.act and not __spark_removed.gpufleet.pending
