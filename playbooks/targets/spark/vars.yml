---
spark_master_host: "{{ groups.spark_master | default([]) | first | default('') }}"
spark_worker_hosts: "{{ groups.spark_worker | default([]) }}"
spark_gpu_hosts: "{{ groups.spark_worker | default([]) | intersect(groups.gpu | default([])) }}"
spark_client_hosts: "{{ groups.spark_client | default([]) }}"
