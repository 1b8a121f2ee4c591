---
rapids_master: yarn
rapids_gpu_hosts: "{{ groups.yarn_nodemanager | default([]) | intersect(groups.gpu | default([])) }}"
