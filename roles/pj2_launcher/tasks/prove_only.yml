---
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [pj2_launcher]

- name: Find the Tracker
  gpufleet.cluster.plan:
    role: pj2_launcher
    topology_only: true
  register: __pj2_launcher

- name: Prove
  ansible.builtin.import_tasks: prove.yml
