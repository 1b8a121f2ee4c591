---
groups:
  cdp_nodemanager: [cdp_gpu, rapids]
  cdp_edge: [cdp_gpu, rapids]
workers: cdp_nodemanager
