---
htcondor_manager_host: "{{ groups.htcondor_manager | default([]) | first | default('') }}"
htcondor_submit_hosts: "{{ groups.htcondor_submit | default([]) }}"
htcondor_execute_hosts: "{{ groups.htcondor_execute | default([]) }}"
htcondor_gpu_hosts: "{{ htcondor_execute_hosts | intersect(groups.gpu | default([])) }}"
