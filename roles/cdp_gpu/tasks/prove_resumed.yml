---
# An entry point, for a NodeManager that has returned. YARN chooses the node that the job runs on.
- name: Run the closing job from a client
  ansible.builtin.include_tasks:
    file: prove.yml
    apply:
      delegate_to: "{{ cdp_gpu_edge_host }}"
      throttle: 1
  when: cdp_gpu_host_type == 'gpu' and cdp_gpu_edge_host | length > 0
