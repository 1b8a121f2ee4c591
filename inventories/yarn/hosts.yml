---
# GPUs on an existing Apache Hadoop 3.1+ cluster: ansible-playbook playbooks/yarn.yml -i inventories/yarn/hosts.yml
yarn_resourcemanager:  # With high availability, list both.
  hosts:
    head.example.org:
yarn_nodemanager:
  hosts:
    cpu[1:4].example.org:
    gpu[1:2].example.org:
yarn_client:  # The first one runs the closing job.
  hosts:
    login.example.org:
gpu:  # These NodeManagers offer their GPUs.
  hosts:
    gpu[1:2].example.org:
all:
  vars:
    yarn_gpu_user: yarn
    # Without Kerberos, GPU isolation makes jobs on GPU nodes run as `nobody`.
    yarn_gpu_accept_nobody: false
    # Consent to restart the daemons, one at a time.
    gpufleet_restart: false
