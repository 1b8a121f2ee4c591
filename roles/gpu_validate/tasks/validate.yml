---
- name: Check the GPUs
  gpufleet.cluster.nvidia_smi_validate:
    executable: "{{ gpufleet_nvidia_smi | default(omit, true) }}"
    host_root: "{{ gpufleet_host_root | default('/', true) }}"
    timeout: "{{ gpu_validate_timeout }}"
    gpu_count: "{{ gpu_validate_gpu_count | default(omit) }}"
    gpu_model: "{{ gpu_validate_gpu_model | default(omit) }}"
    min_memory_mib: "{{ gpu_validate_min_memory_mib | default(omit) }}"
    driver_version: "{{ gpu_validate_driver_version | default(nvidia_driver_version | default(omit), true) }}"
    probe: "{{ __gpu_validate_probe_at_once | default(false) }}"
  when: gpu_validate_state != 'absent' and not gpufleet_image_build | default(false) | gpufleet.cluster.flag
