---
groups:
  spark_master: [jdk, spark, rapids]
  spark_worker: [jdk, spark, rapids]
  spark_client: [jdk, spark, rapids]
single: [spark_master]
workers: spark_worker
