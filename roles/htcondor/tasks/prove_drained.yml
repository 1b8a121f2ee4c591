---
# An entry point, for a drained machine.
- name: Count the usable GPUs
  ansible.builtin.import_tasks: plan.yml

- name: Start the machine for gpufleet's job alone
  gpufleet.cluster.htcondor_drain:
    name: "{{ inventory_hostname }}"
    state: drained
    accept_proof_job: true

- name: Wait for the machine to offer its GPUs
  gpufleet.cluster.htcondor_info:
    gpus: "{{ {inventory_hostname: __htcondor.gpu_count} }}"
    seconds: "{{ htcondor_timeout }}"

- name: Run a job on the machine
  gpufleet.cluster.htcondor_proof:
    folder: "{{ htcondor_work_dir }}"
    seconds: "{{ htcondor_timeout }}"
    drained: "{{ inventory_hostname }}"
  delegate_to: "{{ htcondor_submit_hosts[0] }}"
