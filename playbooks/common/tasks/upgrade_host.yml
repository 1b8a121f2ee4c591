---
- name: Upgrade the node
  block:
    - name: Write the node's journal
      gpufleet.cluster.upgrade:
        step: begin

    - name: Drain the node
      ansible.builtin.import_tasks: upgrade_drain.yml

    - name: Wait for GPU processes that no scheduler started
      gpufleet.cluster.upgrade:
        step: change

    - name: Change the driver
      ansible.builtin.include_tasks: upgrade_driver.yml
      when: "'driver' in __upgrade.parts"

    - name: Switch to the new CUDA and JDK
      ansible.builtin.include_role:
        name: gpufleet.cluster.{{ __upgrade_role }}
      loop: "{{ __upgrade.parts | reject('eq', 'driver') }}"
      loop_control:
        loop_var: __upgrade_role

    # A node that waits for a reboot stays drained, and the next run finishes its upgrade.
    - name: Put the node back in service
      when: not __nvidia_driver.reboot | default(false)
      block:
        - name: Validate the node and run a test job
          ansible.builtin.import_tasks: upgrade_validate.yml

        - name: Return the node to its schedulers
          ansible.builtin.import_tasks: upgrade_entry.yml
          vars: {__upgrade_entry: resume, __upgrade_roles: "{{ __upgrade.schedulers }}"}

        - name: Run the test jobs that need the node in service
          ansible.builtin.import_tasks: upgrade_entry.yml
          vars: {__upgrade_entry: prove_resumed, __upgrade_roles: "{{ __upgrade.to_prove_resumed }}"}

        - name: Delete the node's journal
          gpufleet.cluster.upgrade:
            step: finish
  rescue:
    - name: Recover from the failure
      ansible.builtin.include_tasks: upgrade_rollback.yml
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: unlock_failed.yml
