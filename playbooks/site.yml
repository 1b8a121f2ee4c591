---
- name: Survey, resolve and lock
  ansible.builtin.import_playbook: steps/prepare.yml
  vars: &targets
    __gpufleet_targets: [all]

- name: GPUs
  ansible.builtin.import_playbook: steps/gpu.yml
  vars: {__gpu_pass: first}

- name: Parallel Java 2
  ansible.builtin.import_playbook: steps/pj2.yml

- name: Spark
  ansible.builtin.import_playbook: steps/spark.yml

- name: Apache YARN
  ansible.builtin.import_playbook: steps/yarn.yml

- name: Cloudera
  ansible.builtin.import_playbook: steps/cdp.yml

- name: HTCondor
  ansible.builtin.import_playbook: steps/htcondor.yml

- name: GPUs of workers that have left
  ansible.builtin.import_playbook: steps/gpu.yml
  vars: {__gpu_pass: last}

- name: CUDA workspaces
  ansible.builtin.import_playbook: steps/workspaces.yml

- name: Finish
  ansible.builtin.import_playbook: steps/finish.yml
  vars: *targets

# It runs on the controller alone, so its failure would end the playbook with the hosts still locked.
- name: Kubernetes
  ansible.builtin.import_playbook: steps/kubernetes.yml
