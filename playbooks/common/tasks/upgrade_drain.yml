---
# Locks expire, and a rollout may last longer than they do. So renew this node's lock and those of the waiting nodes.
- name: Renew the lock
  gpufleet.cluster.lock: &renewal
    state: held
    drains: "{{ __upgrade.schedulers | length }}"

- name: Find the locks that would expire during the wait
  gpufleet.cluster.lock:
    state: listed
    drains: "{{ __upgrade.schedulers | length }}"
  register: __upgrade_locks

- name: Renew those locks  # noqa: ignore-errors A host whose lock cannot be renewed fails when its own upgrade starts.
  gpufleet.cluster.lock: *renewal
  delegate_to: "{{ item }}"
  loop: "{{ __upgrade_locks.expiring }}"
  ignore_unreachable: true
  ignore_errors: true

- name: Look the node up in its schedulers
  ansible.builtin.import_tasks: upgrade_entry.yml
  vars: {__upgrade_entry: plan, __upgrade_roles: "{{ __upgrade.schedulers }}"}

- name: Drain the node and wait for its jobs
  ansible.builtin.import_tasks: upgrade_entry.yml
  vars: {__upgrade_entry: drain, __upgrade_roles: "{{ __upgrade.schedulers }}"}

- name: Renew the lock again
  gpufleet.cluster.lock: *renewal
