---
# Real apt and dnf over stand-in repositories. Every node is Debian underneath.
image: debian:12
nodes:
  debian:
    groups: [gpu]
    vars:
      standin_machine: {gpus: {nvswitches: 1}}
      nvidia_driver_extra_packages: [libnvidia-encode1]
  ubuntu:
    groups: [gpu]
    vars:
      standin_machine: {system: ubuntu, nouveau: true}
      nvidia_driver_source: distro
  rocky:
    groups: [gpu]
    vars:
      standin_machine: {system: rocky, gpus: {nvswitches: 1}}
vars:
  gpufleet_host_root: /opt/standin/host
  nvidia_driver_repository: http://127.0.0.1:8765/nvidia
  nvidia_driver_epel: http://127.0.0.1:8765/epel
  nvidia_driver_version: 580.95.05
