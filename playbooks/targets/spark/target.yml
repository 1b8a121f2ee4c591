---
groups:
  spark_master: [jdk, spark, rapids]
  spark_worker: [jdk, spark, rapids]
  spark_client: [jdk, spark, rapids]
single: [spark_master]
workers: spark_worker
daemons:
  gpufleet-spark-master.service: [spark_master]
  gpufleet-spark-worker.service: [spark_worker]
status:
  role: spark
  read_on: [spark_master]
  removed_by: [spark_state]
