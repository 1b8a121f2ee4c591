---
groups:
  gpu: [nvidia_driver, cuda, cuda_workspace]
only_with:
  cuda: [cuda_version, cuda_workspace_users]
  cuda_workspace: [cuda_workspace_users]
