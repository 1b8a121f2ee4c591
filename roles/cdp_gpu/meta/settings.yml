---
without_login: [cdp_gpu_url, cdp_gpu_resourcemanager_urls]
