---
without_login: [yarn_gpu_resourcemanager_urls]
