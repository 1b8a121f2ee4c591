---
- name: Reconfigure the schedulers for the CUDA and JDK in use
  ansible.builtin.import_tasks: upgrade_entry.yml
  vars: {__upgrade_entry: reconfigure, __upgrade_roles: "{{ __upgrade.to_reconfigure }}"}

- name: Validate the GPUs and run a kernel on each
  ansible.builtin.include_role:
    name: gpufleet.cluster.gpu_validate
  vars:
    gpu_validate_driver_version: "{{ __upgrade_driver_version | default(nvidia_driver_version | default('')) }}"
  when: "'driver' in __upgrade.before"

- name: Run a test job while the node is still drained
  ansible.builtin.import_tasks: upgrade_entry.yml
  vars: {__upgrade_entry: prove_drained, __upgrade_roles: "{{ __upgrade.to_prove_drained }}"}
