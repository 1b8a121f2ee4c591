---
groups:
  htcondor_manager: [htcondor]
  htcondor_submit: [htcondor, cuda, cuda_workspace]
  htcondor_execute: [htcondor]
single: [htcondor_manager]
workers: htcondor_execute
