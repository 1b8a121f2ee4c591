---
groups:
  yarn_resourcemanager: [yarn_gpu]
  yarn_nodemanager: [yarn_gpu, rapids]
  yarn_client: [yarn_gpu, rapids]
workers: yarn_nodemanager
