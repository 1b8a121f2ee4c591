---
- name: Survey and plan
  ansible.builtin.import_tasks: plan.yml

- name: Let the tasks of a node that leaves end
  ansible.builtin.include_tasks: drain.yml
  when: __pj2_launcher.leaves

- name: Install the Launcher's service, or remove it
  gpufleet.cluster.service:
    role: pj2_launcher
    restart: true  # Only a drained one is stopped here. The registration decides on restarts.
  when: not (ansible_check_mode and __pj2_launcher is changed)

- name: Register
  ansible.builtin.include_tasks: register.yml
  when: not __pj2_launcher.leaves and __pj2_launcher.url is string
