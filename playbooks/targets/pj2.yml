---
groups:
  pj2_tracker: [jdk, pj2, pj2_tracker]
  pj2_launcher: [jdk, pj2, pj2_launcher]
single: [pj2_tracker]
workers: pj2_launcher
