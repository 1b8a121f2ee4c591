---
- name: Survey and plan
  ansible.builtin.import_tasks: plan.yml

- name: Validate the GPUs
  ansible.builtin.import_role:
    name: gpufleet.cluster.gpu_validate
    tasks_from: validate.yml
  when: __yarn_gpu.validate

- name: Switch to cgroup v1
  ansible.builtin.include_tasks: switch.yml
  when: __yarn_gpu.act

- name: Configure
  ansible.builtin.import_tasks: configure.yml

# A loop over the host's own name makes Ansible take the included tasks for one host after another.
- name: Restart the ResourceManagers
  ansible.builtin.include_tasks: restart.yml
  loop: "{{ [['resourcemanager', inventory_hostname]] if 'resourcemanager' in __yarn_gpu_config.restart else [] }}"
  loop_control: &turn
    loop_var: __yarn_gpu_turn

- name: Restart the NodeManagers
  ansible.builtin.include_tasks: restart.yml
  loop: "{{ [['nodemanager', inventory_hostname]] if 'nodemanager' in __yarn_gpu_config.restart else [] }}"
  loop_control: *turn

- name: Undo what the NodeManager needed until it restarted
  ansible.builtin.include_tasks: configure.yml
  when: yarn_gpu_state == 'absent' and 'nodemanager' in __yarn_gpu_config.restart and not ansible_check_mode

- name: Check that YARN sees every GPU  # noqa: run-once[task] All hosts of a play share one ResourceManager.
  gpufleet.cluster.yarn_info:
    access: "{{ __yarn_gpu_access }}"
    gpus: "{{ __yarn_gpu_expected.gpus }}"
    aliases: "{{ __yarn_gpu_expected.aliases }}"
    seconds: "{{ yarn_gpu_timeout }}"
    tolerate: true
  vars:
    __yarn_gpu_expected: "{{ __yarn_gpu_plans | gpufleet.cluster.yarn_expected(__yarn_gpu_results) }}"
  delegate_to: "{{ __yarn_gpu_reader }}"
  run_once: true
  register: __yarn_gpu_verified
  when: not ansible_check_mode and __yarn_gpu_expected.gpus | length > 0

- name: Fail a node whose GPUs YARN does not see
  gpufleet.cluster.refuse:
    problems: "{{ __yarn_gpu_verified.lacking[inventory_hostname] }}"
  when: inventory_hostname in __yarn_gpu_verified.lacking | default({})
