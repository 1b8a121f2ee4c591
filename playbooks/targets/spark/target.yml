---
groups:
  spark_master: [jdk, rapids, spark]
  spark_worker: [jdk, rapids, spark]
  spark_client: [jdk, rapids, spark]
skip_without:
  rapids: [spark_gpu_hosts, rapids_s3, rapids_xgboost, rapids_xgboost_version, rapids_s3_access_key, rapids_s3_secret_key]
single: [spark_master]
workers: spark_worker
daemons:
  gpufleet-spark-master.service: [spark_master]
  gpufleet-spark-worker.service: [spark_worker]
status:
  role: spark
  read_on: [spark_master]
  removed_by: [spark_state]
