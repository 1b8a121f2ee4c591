---
- name: Survey, plan and lock
  ansible.builtin.import_playbook: common/prepare.yml
  vars: &targets
    __gpufleet_targets: [all]

- name: GPUs
  ansible.builtin.import_playbook: targets/gpu/build.yml
  vars: {__gpu_pass: first}

- name: Prove the GPUs
  ansible.builtin.import_playbook: targets/gpu/prove.yml

- name: Parallel Java 2
  ansible.builtin.import_playbook: targets/pj2/build.yml

- name: Spark
  ansible.builtin.import_playbook: targets/spark/build.yml

- name: Apache YARN
  ansible.builtin.import_playbook: targets/yarn/build.yml

- name: Cloudera
  ansible.builtin.import_playbook: targets/cdp/build.yml

- name: HTCondor
  ansible.builtin.import_playbook: targets/htcondor/build.yml

- name: GPUs of workers that have left
  ansible.builtin.import_playbook: targets/gpu/build.yml
  vars: {__gpu_pass: last}

- name: CUDA workspaces
  ansible.builtin.import_playbook: targets/gpu/workspaces.yml

- name: Prove Parallel Java 2
  ansible.builtin.import_playbook: targets/pj2/prove.yml

- name: Prove Spark
  ansible.builtin.import_playbook: targets/spark/prove.yml

- name: Prove Apache YARN
  ansible.builtin.import_playbook: targets/yarn/prove.yml

- name: Prove Cloudera
  ansible.builtin.import_playbook: targets/cdp/prove.yml

- name: Prove HTCondor
  ansible.builtin.import_playbook: targets/htcondor/prove.yml

- name: Finish
  ansible.builtin.import_playbook: common/finish.yml
  vars: *targets

# It runs on the controller alone, so its failure would end the playbook with the hosts still locked.
- name: Kubernetes
  ansible.builtin.import_playbook: targets/kubernetes/build.yml
