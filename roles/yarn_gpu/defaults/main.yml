---
yarn_gpu_state: present
yarn_gpu_offer_gpus: true
yarn_gpu_accept_nobody: false
yarn_gpu_user: yarn
yarn_gpu_resourcemanager_urls: []
yarn_gpu_timeout: 300
yarn_gpu_dependent_hosts: []
