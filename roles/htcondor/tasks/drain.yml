---
# An entry point: run `plan.yml` first. `resume.yml` undoes it.
- name: Drain the machine, or return it
  gpufleet.cluster.htcondor_drain:
    name: "{{ inventory_hostname }}"
    state: "{{ __htcondor_machine_state | default('drained') }}"
    seconds: "{{ gpufleet_drain_seconds | default(omit) }}"
    kill: "{{ gpufleet_drain_kill | default(omit) }}"
    for_upgrade: "{{ __gpufleet_upgrading | default(false) }}"
  when: __htcondor.executes and not ansible_check_mode
