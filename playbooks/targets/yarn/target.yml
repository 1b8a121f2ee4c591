---
groups:
  yarn_resourcemanager: [yarn_gpu]
  yarn_nodemanager: [yarn_gpu, rapids]
  yarn_client: [yarn_gpu, rapids]
workers: yarn_nodemanager
together: true
status:
  role: yarn_gpu
  read_on: [yarn_client, yarn_resourcemanager, yarn_nodemanager]
  named_by: yarn_gpu_hostname
