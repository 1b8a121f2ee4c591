---
- name: Run a kernel on every idle GPU
  gpufleet.cluster.cuda_probe:
    executable: "{{ gpufleet_nvidia_smi | default(omit, true) }}"
    timeout: "{{ gpu_validate_timeout }}"
  when:
    - gpu_validate_state != 'absent' and gpu_validate_probe | gpufleet.cluster.flag(true)
    - not gpufleet_image_build | default(false) | gpufleet.cluster.flag
  tags: [prove]
