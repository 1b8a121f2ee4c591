---
cuda_gpu_hosts: "{{ htcondor_gpu_hosts }}"
cuda_workspace_gpu_hosts: "{{ htcondor_gpu_hosts }}"
