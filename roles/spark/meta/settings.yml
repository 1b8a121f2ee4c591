---
node_folders: [spark_local_dirs]
