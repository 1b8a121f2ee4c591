---
# These checks and downloads run before the drain, while the node still takes jobs.
- name: Check and download
  block:
    - name: Check the GPUs, so that an old fault is not blamed on the new versions
      ansible.builtin.include_role:
        name: gpufleet.cluster.gpu_validate
        tasks_from: validate.yml
      vars:
        gpu_validate_driver_version: "{{ __upgrade.before.driver.version }}"
      when: __upgrade.check_first

    - name: Check that the schedulers can be reconfigured
      ansible.builtin.include_role:
        name: gpufleet.cluster.{{ __upgrade_role }}
        tasks_from: reconfigure.yml
        apply:
          check_mode: true
      loop: "{{ __upgrade.to_reconfigure if not __upgrade.resumed else [] }}"
      loop_control:
        loop_var: __upgrade_role

    - name: Download the driver
      ansible.builtin.include_role:
        name: gpufleet.cluster.nvidia_driver
        tasks_from: download.yml
      when: "'driver' in __upgrade.parts"

    - name: Install CUDA and the JDK beside those in use
      ansible.builtin.include_role:
        name: gpufleet.cluster.{{ __upgrade_role }}
        tasks_from: stage.yml
      loop: "{{ __upgrade.parts | reject('eq', 'driver') }}"
      loop_control:
        loop_var: __upgrade_role

    - name: Note that the node is ready
      ansible.builtin.set_fact:
        __upgrade_ready: true
  rescue:
    - name: Record the failure and skip the node
      gpufleet.cluster.upgrade:
        step: give_up
        failure: "{{ ansible_failed_result }}"

    - name: Note that the node is not ready
      ansible.builtin.set_fact:
        __upgrade_ready: false
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: unlock_failed.yml
