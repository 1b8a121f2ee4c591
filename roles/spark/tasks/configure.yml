---
- name: Install
  ansible.builtin.include_tasks: install.yml
  when: __spark.act

- name: Read the cluster's secret  # noqa: run-once[task] All hosts of a play share one master.
  gpufleet.cluster.secret:
    name: spark
    given: "{{ spark_secret | default(omit, true) }}"
  delegate_to: "{{ spark_master_host }}"
  run_once: true
  register: __spark_secret
  no_log: true

# Asked now and not in the survey, since a job may have started during the downloads.
- name: Ask the master whether jobs are running
  ansible.builtin.import_tasks: ask_master.yml

# While the master waits for a restart, no host gets a release or a secret that the master would not accept.
- name: Configure the master
  gpufleet.cluster.service:
    role: spark
    secrets: {stored: "{{ __spark_secret.value }}"}
    restart: "{{ __spark_may_restart }}"
    hold: true
  when: __spark.is_master
  register: __spark_master

- name: Configure workers and clients
  gpufleet.cluster.service:
    role: spark
    secrets: {stored: "{{ __spark_secret.value }}"}
    restart: "{{ __spark_may_restart }}"
  when: not __spark.is_master and not __spark_held
  register: __spark_member

- name: Open the ports that the daemons have left
  gpufleet.cluster.firewall:
    name: spark
    ports: "{{ __spark.ports }}"
  when: __spark.leaves_ports and not __spark_held and inventory_hostname not in __spark_waiting and not ansible_check_mode

- name: Wait for the workers to register  # noqa: run-once[task] As above.
  gpufleet.cluster.spark_master_info:
    url: "{{ __spark.web_url }}"
    names: "{{ __spark.names }}"
    expect: "{{ __spark.serving | intersect(ansible_play_hosts) | difference(__spark_waiting) }}"
    gpus: "{{ __spark.gpus | dict2items | rejectattr('key', 'in', __spark_waiting) | items2dict }}"
    seconds: "{{ spark_timeout }}"
    head_failed: "{{ spark_master_host in ansible_play_hosts_all and spark_master_host not in ansible_play_hosts }}"
  delegate_to: "{{ spark_master_host }}"
  run_once: true
  register: __spark_registered
  when: not ansible_check_mode and not __spark_held

# Last, so that the worker has stopped offering what does not work.
- name: Fail a worker that has not registered, or whose GPUs do not work
  gpufleet.cluster.refuse:
    problems: "{{ __spark_problems }}"
  vars:
    __spark_problems: "{{ __spark.gpu_problems + __spark_registered.lacking[inventory_hostname] | default([]) }}"
  when: __spark_problems | length > 0 and not (ansible_check_mode and __spark.changed)
