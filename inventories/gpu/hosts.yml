---
# GPU hosts with a pinned driver: ansible-playbook site.yml -i inventories/gpu/hosts.yml
gpu:
  hosts:
    gpu[1:2].example.org:
  vars:
    # Unset, a working driver is kept and a bare host gets its peers' version, else the catalogue's.
    # nvidia_driver_version: "580.178.04"
    # The toolkit is installed only where one of these two is set.
    # cuda_version: "12.9"
    # cuda_workspace_users: [alice]  # Existing accounts. Each gets a project that builds with `make`.
    # A host that needs a reboot is only reported until this is true.
    gpufleet_reboot: false
