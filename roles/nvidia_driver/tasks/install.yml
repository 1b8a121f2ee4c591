---
- name: Get the runfile
  gpufleet.cluster.artifact:
    request: "{{ __nvidia_driver.runfile }}"
  register: __nvidia_driver_file
  when: __nvidia_driver.runfile is mapping

- name: Install the driver and build its module
  gpufleet.cluster.nvidia_setup:
    step: install
    runfile: "{{ __nvidia_driver_file.path | default(omit) }}"
