---
__spark_may_restart: "{{ __spark_before.idle or gpufleet_restart | default(false) | gpufleet.cluster.flag }}"
__spark_held: "{{ hostvars[spark_master_host]['__spark_master'].gpufleet.pending | default([]) | length > 0 }}"
# A worker that waits for a restart still offers the GPUs that it started with.
__spark_waiting: >-
  {{ ansible_play_hosts | map('extract', hostvars) | selectattr('__spark_member.gpufleet.pending.0', 'defined')
     | map(attribute='inventory_hostname') | list }}
