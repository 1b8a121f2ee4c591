---
- name: Install
  ansible.builtin.include_tasks: install.yml
  when: __htcondor.act

- name: Read the pool's tokens  # noqa: run-once[task] All hosts of a play share one manager.
  gpufleet.cluster.htcondor_tokens:
  delegate_to: "{{ htcondor_manager_host }}"
  run_once: true
  register: __htcondor_tokens
  no_log: true

- name: Configure and start
  gpufleet.cluster.service:
    role: htcondor
    secrets: "{{ __htcondor_tokens.tokens }}"
    restart: "{{ gpufleet_restart | default(false, true) }}"
  register: __htcondor_service

# Each machine asks for itself, so that one which falls short fails alone.
- name: Wait for the machine to offer its GPUs
  gpufleet.cluster.htcondor_info:
    gpus: "{{ __htcondor.offer }}"
    seconds: "{{ htcondor_timeout }}"
    head_failed: "{{ htcondor_manager_host in ansible_play_hosts_all and htcondor_manager_host not in ansible_play_hosts }}"
  when: __htcondor.offer | length > 0 and not ansible_check_mode and not __htcondor_service.gpufleet.pending
