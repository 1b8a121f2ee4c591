---
# An entry point: installs the JDK beside the one in use. It is safe under running jobs.
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [jdk]

- name: Plan
  gpufleet.cluster.plan:
    role: jdk
    quiet: true
  register: __jdk

- name: Get the JDK
  ansible.builtin.include_tasks: fetch.yml
  when: __jdk.act
