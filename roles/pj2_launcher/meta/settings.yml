---
may_be_zero: [pj2_launcher_gpus]
