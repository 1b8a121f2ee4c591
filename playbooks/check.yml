---
# Read-only: checks every GPU's health and runs a kernel on the idle ones, in one remote call per host.
- name: Check the inventory
  # No host unless there is something to refuse, as even a local task takes time. `all` is for runs with --limit.
  # A host may hide the group by its name, or have a byte order mark in it.
  hosts: "{{ '!all' if groups['gpu'] | default([]) and not groups['all'] | select('match', 'gpu$|\ufeff') | list else 'localhost:all' }}"
  gather_facts: false
  tasks:
    - name: Require GPU hosts  # noqa: run-once[task] This play uses the linear strategy.
      gpufleet.cluster.require_group:
        name: gpu
      run_once: true
      tags: [always]

- name: Check the GPUs
  hosts: gpu
  gather_facts: false
  tasks:
    - name: Validate and prove
      ansible.builtin.import_role:
        name: gpufleet.cluster.gpu_validate
        tasks_from: validate.yml
      vars:
        __gpu_validate_probe_at_once: "{{ gpu_validate_probe | gpufleet.cluster.flag(true) and 'prove' not in ansible_skip_tags }}"
