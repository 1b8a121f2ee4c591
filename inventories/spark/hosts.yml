---
# A standalone Spark cluster: ansible-playbook site.yml -i inventories/spark/hosts.yml
spark_master:  # Exactly one host. It may be a worker too.
  hosts:
    head.example.org:
spark_worker:
  hosts:
    node[1:3].example.org:
spark_client:  # Optional: hosts that only submit jobs.
  hosts:
    login.example.org:
# gpu:  # Workers that are also here offer their GPUs, and the cluster gets the RAPIDS plugin.
#   hosts:
#     node[1:2].example.org:
all:
  vars:
    # Accounts that may submit jobs. They must exist on the master and the clients.
    spark_users: []
    # Defaults for every job, such as `spark.executor.memory: 4g`. GPU executors are sized from the hardware.
    spark_properties: {}
    # rapids_s3: true       # s3a:// paths
    # rapids_xgboost: true  # XGBoost4J-Spark. On GPUs it needs Spark 3.5, so set this before the first run.
