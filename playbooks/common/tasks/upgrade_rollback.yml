---
- name: Record the failure and decide how to recover
  gpufleet.cluster.upgrade:
    step: recover
    failure: "{{ ansible_failed_result }}"
  register: __upgrade_way

- name: Recover the node
  block:
    - name: Drain the node again, in case it is back in service
      ansible.builtin.import_tasks: upgrade_drain.yml
      when: __upgrade_way.drains

    - name: Roll back to the former versions
      when: __upgrade_way.goes_back
      block:
        - name: Switch to the former CUDA
          gpufleet.cluster.cuda_toolkit:
            home: "{{ __upgrade.before.cuda.home }}"
            version: "{{ __upgrade.before.cuda.version }}"
            compiler: "{{ __upgrade.before.cuda.compiler or omit }}"
            link: "{{ __upgrade.before.cuda.link }}"
          when: "'cuda' in __upgrade.parts"

        - name: Switch to the former JDK
          gpufleet.cluster.service:
            links:
              - path: "{{ __upgrade.before.jdk.link }}"
                target: "{{ __upgrade.before.jdk.home }}"
          when: "'jdk' in __upgrade.parts"

        - name: Tell later roles where the JDK is
          ansible.builtin.set_fact:
            jdk_home: "{{ __upgrade.before.jdk.home }}"
          when: "'jdk' in __upgrade.parts"

        - name: Survey the result
          gpufleet.cluster.survey:
            roles: "{{ __upgrade.parts | reject('eq', 'driver') }}"
            fresh: true

        - name: Install the former driver
          ansible.builtin.include_tasks: upgrade_driver.yml
          when: "'driver' in __upgrade.parts"

        - name: Validate the node and run a test job
          ansible.builtin.import_tasks: upgrade_validate.yml
          vars:
            __upgrade_driver_version: "{{ __upgrade.before.driver.version }}"

    - name: Return the node to its schedulers
      ansible.builtin.import_tasks: upgrade_entry.yml
      vars: {__upgrade_entry: resume, __upgrade_roles: "{{ __upgrade.schedulers }}"}
      when: __upgrade_way.returns

    - name: Delete the node's journal
      gpufleet.cluster.upgrade:
        step: finish
      when: __upgrade_way.returns
  rescue:
    - name: Leave the node drained
      gpufleet.cluster.upgrade:
        step: give_up
        failure: "{{ ansible_failed_result }}"
