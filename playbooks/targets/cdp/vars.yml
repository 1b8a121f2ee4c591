---
cdp_gpu_host_type: "{{ 'edge' if 'cdp_nodemanager' not in group_names else 'gpu' if 'gpu' in group_names else 'cpu' }}"
cdp_gpu_edge_host: "{{ groups.cdp_edge | default([]) | first | default('') }}"
