---
# An entry point, for a drained machine: run `plan.yml` first.
- name: Start the machine for gpufleet's job alone
  gpufleet.cluster.htcondor_drain:
    name: "{{ inventory_hostname }}"
    state: drained
    on_trial: true

- name: Wait for the machine to offer its GPUs
  gpufleet.cluster.htcondor_info:
    gpus: "{{ __htcondor.offer }}"
    seconds: "{{ htcondor_timeout }}"
  when: __htcondor.offer | length > 0

- name: Run a job on the machine
  gpufleet.cluster.htcondor_proof:
    user: "{{ __htcondor.proof_user }}"
    seconds: "{{ htcondor_timeout }}"
    drained: "{{ inventory_hostname }}"
  delegate_to: "{{ htcondor_submit_hosts[0] }}"
