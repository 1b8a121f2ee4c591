---
argument_specs:
  main:
    short_description: Check that the NVIDIA GPUs are healthy, and run a kernel on each
    description:
      - Changes nothing, and needs no root. With C(gpufleet_image_build) it does nothing.
    options:
      gpu_validate_state:
        type: str
        choices: [present, absent]
        default: present
        description: The role installs nothing, so with V(absent) it does nothing.
      gpu_validate_gpu_count:
        type: raw
        description: The exact number of GPUs. Set or not, the driver must see every GPU on the PCI bus.
      gpu_validate_gpu_model:
        type: raw
        description: Whole words of every GPU's name, such as C(H100) or C(RTX 3060).
      gpu_validate_min_memory_mib:
        type: raw
        description: The least memory of each GPU in MiB, as C(nvidia-smi) shows it.
      gpu_validate_driver_version:
        type: raw
        description: A driver branch or version. By default C(nvidia_driver_version), if that is set.
      gpu_validate_probe:
        type: bool
        default: true
        description: Run a kernel on every idle GPU, and measure its bandwidths.
      gpu_validate_timeout:
        type: int
        default: 120
        description: Seconds that C(nvidia-smi), or the kernel on one GPU, may take before it counts as hung.
