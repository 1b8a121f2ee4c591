---
- name: Set up the host
  vars:
    __gpu_cuda: "{{ 'cuda' in __gpufleet_plan.roles.gpu }}"
  block:
    - name: Survey again, now that the jobs have ended
      gpufleet.cluster.survey:
        roles: [nvidia_driver, cuda]
        fresh: true
      when: __gpu_pass | default('') == 'last'

    - name: See whether this is the host's first driver
      gpufleet.cluster.plan:
        role: nvidia_driver
        topology_only: true
      register: __gpu_driver
      when: __gpu_cuda | bool

    - name: Download CUDA from the start on a new host
      ansible.builtin.include_role:
        name: gpufleet.cluster.cuda
        tasks_from: download.yml
        rolespec_validate: false
      when: __gpu_cuda | bool and __gpu_driver.is_first

    - name: Plan the driver
      ansible.builtin.import_role:
        name: gpufleet.cluster.nvidia_driver
        tasks_from: plan.yml
        rolespec_validate: false

    - name: Download CUDA while the driver's module builds
      ansible.builtin.include_role:
        name: gpufleet.cluster.cuda
        tasks_from: download.yml
        rolespec_validate: false
      when: __nvidia_driver.act and __nvidia_driver.install and __gpu_cuda | bool and not __gpu_driver.is_first

    - name: Install the driver, and reboot with consent
      ansible.builtin.import_role:
        name: gpufleet.cluster.nvidia_driver
        tasks_from: converge.yml
        rolespec_validate: false

    - name: Install CUDA
      ansible.builtin.include_role:
        name: gpufleet.cluster.cuda
        rolespec_validate: false
      when: __gpu_cuda | bool or cuda_state | default('present') == 'absent'

    # A host that waits for a reboot fails at the playbook's end instead.
    - name: Validate the GPUs
      ansible.builtin.import_role:
        name: gpufleet.cluster.gpu_validate
        rolespec_validate: false
      when: __nvidia_driver.usable | default(true)
  always:
    - name: Unlock on failure
      ansible.builtin.import_tasks: ../../../common/tasks/unlock_failed.yml
