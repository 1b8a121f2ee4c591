---
warn_if_unused: [cuda_workspace_users]
