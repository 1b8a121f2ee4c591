---
# An entry point: run `plan.yml` first. `resume.yml` undoes it.
- name: Drain the node, or return it
  gpufleet.cluster.pj2_drain:
    url: "{{ __pj2_launcher.url or '' }}"
    state: "{{ __pj2_launcher_wanted | default('drained') }}"
    seconds: "{{ gpufleet_drain_seconds | default(omit) }}"
    kill: "{{ gpufleet_drain_kill | default(omit) }}"
    for_upgrade: "{{ __gpufleet_upgrading | default(false) }}"
  when: __pj2_launcher.installed and not ansible_check_mode
