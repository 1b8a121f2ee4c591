---
- name: Set up the GPUs
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'gpu', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars:
    __gpu_cuda: "{{ cuda_version | default('', true) | string | length > 0 or __gpufleet_resolved.workspace_users | length > 0 }}"
    # A worker that loses its driver or CUDA leaves its schedulers first. site.yml takes it in a second pass.
    __gpu_goes_last: >-
      {{ 'absent' in [nvidia_driver_state | default(''), cuda_state | default('')]
         and 'absent' in query('ansible.builtin.vars', 'spark_state', 'htcondor_state', 'pj2_state',
                               'pj2_launcher_state', 'yarn_gpu_state', 'cdp_gpu_state', default='') }}
  pre_tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: >-
        not lookup('gpufleet.cluster.hosts', 'gpu', member=true)
        or __gpu_pass | default('') == ('first' if __gpu_goes_last | bool else 'last')
      tags: [always]
  tasks:
    - name: Set up the host
      block:
        - name: Survey again, now that the jobs have ended
          gpufleet.cluster.survey:
            roles: [nvidia_driver, cuda]
            fresh: true
          when: __gpu_pass | default('') == 'last'

        - name: Download CUDA from the start on a new host
          ansible.builtin.include_role:
            name: gpufleet.cluster.cuda
            tasks_from: download.yml
          when: __gpufleet_resolved.first_driver and __gpu_cuda | bool

        - name: Plan the driver
          ansible.builtin.import_role:
            name: gpufleet.cluster.nvidia_driver
            tasks_from: plan.yml
            rolespec_validate: false

        - name: Download CUDA while the driver's module builds
          ansible.builtin.include_role:
            name: gpufleet.cluster.cuda
            tasks_from: download.yml
          when: __nvidia_driver.act and __nvidia_driver.install and __gpu_cuda | bool and not __gpufleet_resolved.first_driver

        - name: Install the driver, and reboot with consent
          ansible.builtin.import_role:
            name: gpufleet.cluster.nvidia_driver
            tasks_from: converge.yml
            rolespec_validate: false

        - name: Install CUDA
          ansible.builtin.include_role:
            name: gpufleet.cluster.cuda
          when: __gpu_cuda | bool or cuda_state | default('present') == 'absent'

        # A host that waits for a reboot fails at the playbook's end instead.
        - name: Validate the GPUs
          ansible.builtin.import_role:
            name: gpufleet.cluster.gpu_validate
            rolespec_validate: false
          when: __nvidia_driver.usable | default(true)
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: ../../common/tasks/unlock_failed.yml
