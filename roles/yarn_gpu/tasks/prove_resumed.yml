---
# An entry point, for a NodeManager that has returned. YARN chooses the node that the job runs on.
- name: Run the closing job from a client
  ansible.builtin.include_tasks:
    file: prove.yml
    apply:
      delegate_to: "{{ yarn_gpu_client_host }}"
      throttle: 1
  when: yarn_gpu_offer_gpus | gpufleet.cluster.flag and __yarn_gpu_can_submit | default(false)
