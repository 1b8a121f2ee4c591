---
# An entry point, for any host with YARN's client configuration. It changes nothing.
- name: Read the ResourceManager
  gpufleet.cluster.yarn_info:
    access: "{{ __cdp_gpu_access }}"
  register: __cdp_gpu_status
