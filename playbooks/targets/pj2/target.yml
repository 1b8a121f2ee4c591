---
groups:
  pj2_tracker: [jdk, pj2, pj2_tracker]
  pj2_launcher: [jdk, pj2, pj2_launcher]
single: [pj2_tracker]
workers: pj2_launcher
daemons:
  gpufleet-pj2-tracker.service: [pj2_tracker]
  gpufleet-pj2-launcher.service: [pj2_launcher]
status:
  role: pj2_tracker
  read_on: [pj2_tracker]
  removed_by: [pj2_state, pj2_launcher_state]
  named_by: pj2_launcher_name
