---
groups:
  cdp_nodemanager: [cdp_gpu, rapids]
  cdp_edge: [cdp_gpu, rapids]
workers: cdp_nodemanager
together: true
status:
  role: cdp_gpu
  read_on: [cdp_edge, cdp_nodemanager]
  named_by: cdp_gpu_hostname
