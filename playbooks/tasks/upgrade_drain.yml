---
# A rollout may outlast a lease, and so may one drain.
- name: Renew the lock
  gpufleet.cluster.lock:
    state: held

- name: Find the node's place in its schedulers
  ansible.builtin.import_tasks: upgrade_entry.yml
  vars: {__upgrade_entry: plan, __upgrade_roles: "{{ __upgrade.schedulers }}"}

- name: Wait for its jobs
  ansible.builtin.import_tasks: upgrade_entry.yml
  vars: {__upgrade_entry: drain, __upgrade_roles: "{{ __upgrade.schedulers }}"}

- name: Renew the lock again
  gpufleet.cluster.lock:
    state: held
