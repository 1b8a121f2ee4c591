---
groups:
  gpu: [nvidia_driver, cuda, gpu_validate, cuda_workspace]
only_with:
  cuda: [cuda_version, cuda_workspace_users]
  cuda_workspace: [cuda_workspace_users]
