---
# A Parallel Java 2 cluster: ansible-playbook site.yml -i inventories/pj2/hosts.yml
pj2_tracker:  # Exactly one host. It may be a Launcher too, which makes a cluster of one machine.
  hosts:
    head.example.org:
pj2_launcher:
  hosts:
    node[1:3].example.org:
    gpu1.example.org:
gpu:  # Optional: these get a driver and CUDA, and offer their GPUs.
  hosts:
    gpu1.example.org:
all:
  vars:
    # Unified diffs for PJ2's source, such as files/fix.patch beside this file.
    pj2_patches: []
    # The publisher gives no checksum, so the first download's is recorded. To use a copy that you trust:
    # pj2_archive: files/pj2src_20190611.jar
