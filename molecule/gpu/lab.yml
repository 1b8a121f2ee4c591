---
# nouveau holds the GPU of n1, so its driver needs a reboot. No version is set.
image: debian:12
nodes:
  n1:
    groups: [gpu]
    vars:
      standin_machine: {nouveau: true, stuck: true}
  n2: [gpu]
  n3: [gpu]
vars:
  gpufleet_reboot: true
  gpufleet_host_root: /opt/standin/host
  nvidia_driver_repository: http://127.0.0.1:8765/nvidia
