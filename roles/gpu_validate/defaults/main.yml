---
gpu_validate_state: present
gpu_validate_probe: true
gpu_validate_timeout: 120
