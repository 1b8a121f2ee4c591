---
rapids_master: yarn
rapids_gpu_hosts: "{{ groups.cdp_nodemanager | default([]) | intersect(groups.gpu | default([])) }}"
