---
# What every playbook starts with. `__gpufleet_targets` names its targets.
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the groups
      gpufleet.cluster.preflight:
        targets: "{{ __gpufleet_targets }}"
      tags: [always]

# With `--tags prove` no role waits for its nodes, and a closing job would pass without those that are down.
- name: Require the schedulers' nodes
  ansible.builtin.import_playbook: status.yml
  tags: [never, prove]

- name: Survey and plan
  hosts: "{{ lookup('gpufleet.cluster.hosts', __gpufleet_targets | default('all')) }}"
  gather_facts: false
  become: true
  tags: [always]
  tasks:
    - name: Survey the hosts
      gpufleet.cluster.survey:
        targets: "{{ __gpufleet_targets }}"

    - name: Survey some peers outside the limit  # noqa: run-once[task] ignore-errors These plays use the linear strategy.
      gpufleet.cluster.survey:
        targets: "{{ __gpufleet_targets }}"
      delegate_to: "{{ item }}"
      loop: "{{ query('gpufleet.cluster.hosts', __gpufleet_targets, outside=true) }}"
      run_once: true
      ignore_unreachable: true
      ignore_errors: true  # Or `run_once` would end the play for all at one host that is down.
      failed_when: false

    - name: Plan the cluster  # noqa: run-once[task] As above.
      gpufleet.cluster.plan_cluster:
        targets: "{{ __gpufleet_targets }}"
      run_once: true

    - name: Take the host's part of the plan
      gpufleet.cluster.host_plan:
      register: __gpufleet_plan

- name: Lock the hosts that differ
  hosts: "{{ lookup('gpufleet.cluster.hosts', __gpufleet_targets | default('all'), differing=true) }}"
  gather_facts: false
  become: true
  tags: [always]
  tasks:
    - name: Lock the hosts
      gpufleet.cluster.lock:
        state: held

    - name: Give way if another run holds any of the hosts
      gpufleet.cluster.lock:
        state: uncontested
