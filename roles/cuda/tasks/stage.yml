---
# An entry point: installs and proves the toolkit, but leaves the default alone. It is safe under running jobs.
- name: Survey the host
  gpufleet.cluster.survey:
    roles: [cuda]

- name: Plan
  gpufleet.cluster.plan:
    role: cuda
    quiet: true
  register: __cuda

- name: Install the toolkit
  ansible.builtin.include_tasks: install.yml
  when: __cuda.act and __cuda.runfile is mapping
