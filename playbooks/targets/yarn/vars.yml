---
yarn_gpu_offer_gpus: "{{ 'gpu' in group_names and 'yarn_nodemanager' in group_names }}"
yarn_gpu_client_host: "{{ (groups.yarn_client | default([]) + groups.yarn_resourcemanager | default([])) | first | default('') }}"
__yarn_gpu_can_submit: "{{ groups.yarn_client | default([]) | length > 0 }}"
yarn_gpu_dependent_hosts: >-
  {{ groups.yarn_nodemanager | default([]) | intersect(groups.gpu | default([])) if 'yarn_resourcemanager' in group_names else [] }}
