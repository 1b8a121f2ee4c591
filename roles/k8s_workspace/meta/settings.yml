---
may_be_zero: [k8s_workspace_gpus, k8s_workspace_grace_seconds]
