---
- name: Set up the GPUs
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'gpu', differing=true, include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars:
    # A worker that loses its driver or CUDA leaves its schedulers first. site.yml takes it in a second pass.
    __gpu_goes_last: >-
      {{ 'absent' in [nvidia_driver_state | default(''), cuda_state | default('')]
         and __gpufleet_plan.absent | difference(__gpufleet_plan.roles.gpu + ['cuda']) | length > 0 }}
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: >-
        'gpu' not in __gpufleet_plan.builds | default([])
        or __gpu_pass | default('') == ('first' if __gpu_goes_last | bool else 'last')
      tags: [always]

    - name: Load the play's tasks
      ansible.builtin.include_tasks: tasks/build.yml
      tags: [always]
