---
groups: {}
variable: k8s_workspace_users
