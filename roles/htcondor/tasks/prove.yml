---
- name: Run a job on every idle machine  # noqa: run-once[task] One job covers the pool.
  gpufleet.cluster.htcondor_proof:
    folder: "{{ htcondor_work_dir }}"
    seconds: "{{ htcondor_timeout }}"
  delegate_to: "{{ htcondor_submit_hosts[0] }}"
  run_once: true
  when: not ansible_check_mode
