---
groups:
  htcondor_manager: [htcondor]
  htcondor_submit: [htcondor, cuda, cuda_workspace]
  htcondor_execute: [htcondor]
skip_without:
  cuda: [htcondor_gpu_hosts]
  cuda_workspace: [htcondor_gpu_hosts]
single: [htcondor_manager]
workers: htcondor_execute
daemons:
  condor.service: [htcondor_manager, htcondor_submit, htcondor_execute]
status:
  role: htcondor
  read_on: [htcondor_manager]
  removed_by: [htcondor_state]
