---
htcondor_manager_host: "{{ groups.htcondor_manager[0] }}"
htcondor_submit_hosts: "{{ groups.htcondor_submit | default([]) }}"
htcondor_execute_hosts: "{{ groups.htcondor_execute | default([]) }}"
htcondor_gpu_hosts: "{{ htcondor_execute_hosts | select('in', groups.gpu | default([])) | list }}"
