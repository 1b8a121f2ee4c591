---
# An entry point, for any host of the pool. It changes nothing.
- name: Read the pool
  gpufleet.cluster.htcondor_info:
    jobs: true
  register: __htcondor_status
