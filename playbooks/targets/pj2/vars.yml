---
pj2_tracker_host: "{{ groups.pj2_tracker | default([]) | first | default('') }}"
pj2_hosts: "{{ groups.pj2_launcher | default([]) }}"
pj2_gpu: "{{ 'gpu' in group_names }}"
pj2_install_cuda: true
