---
# An entry point: follows a new JDK or toolkit. A drained Launcher starts on it as it returns.
- name: Survey and plan
  ansible.builtin.import_tasks: plan.yml

- name: Install the Launcher's service
  gpufleet.cluster.service:
    role: pj2_launcher
