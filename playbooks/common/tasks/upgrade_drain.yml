---
# A rollout may outlast a lease, on the node and on all those that wait for it.
- name: Renew the lock
  gpufleet.cluster.lock: &renewal
    state: held
    drains: "{{ __upgrade.schedulers | length }}"

- name: Find the locks that would expire during the wait
  gpufleet.cluster.lock:
    state: listed
    drains: "{{ __upgrade.schedulers | length }}"
  register: __upgrade_locks

- name: Renew those locks  # noqa: ignore-errors A host that cannot be renewed fails in its own turn.
  gpufleet.cluster.lock: *renewal
  delegate_to: "{{ item }}"
  loop: "{{ __upgrade_locks.expiring }}"
  ignore_unreachable: true
  ignore_errors: true

- name: Find the node's place in its schedulers
  ansible.builtin.import_tasks: upgrade_entry.yml
  vars: {__upgrade_entry: plan, __upgrade_roles: "{{ __upgrade.schedulers }}"}

- name: Wait for its jobs
  ansible.builtin.import_tasks: upgrade_entry.yml
  vars: {__upgrade_entry: drain, __upgrade_roles: "{{ __upgrade.schedulers }}"}

- name: Renew the lock again
  gpufleet.cluster.lock: *renewal
