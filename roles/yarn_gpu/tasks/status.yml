---
# An entry point, for any host with Hadoop's configuration. It changes nothing.
- name: Read the ResourceManager
  gpufleet.cluster.yarn_info:
    access: "{{ __yarn_gpu_access }}"
  register: __yarn_gpu_status
