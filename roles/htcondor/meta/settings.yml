---
node_folders: [htcondor_work_dir]
