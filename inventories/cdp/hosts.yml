---
# GPUs on a Cloudera cluster: CM_PASSWORD=... ansible-playbook playbooks/cdp.yml -i inventories/cdp/hosts.yml --check --diff
cdp_nodemanager:
  hosts:
    cpu[1:4].example.org:
    gpu[1:2].example.org:
cdp_edge:  # The first one runs the closing job. With Kerberos, run `kinit` there first.
  hosts:
    edge.example.org:
gpu:  # These NodeManagers offer their GPUs.
  hosts:
    gpu[1:2].example.org:
all:
  vars:
    cdp_gpu_url: https://cm.example.org:7183
    cdp_gpu_username: admin
    cdp_gpu_password: "{{ lookup('ansible.builtin.env', 'CM_PASSWORD') }}"
    # cdp_gpu_ca_bundle: files/cm-auto-global_cacerts.pem
    # cdp_gpu_cluster: Cluster 1
    # Consent to restart YARN's stale roles, a few at a time.
    gpufleet_restart: false
