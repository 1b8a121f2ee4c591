---
# An entry point, for one host that submits jobs. The role must have run there.
- name: Run a query that must use a GPU
  gpufleet.cluster.rapids_proof:
    source: "{{ lookup('ansible.builtin.file', 'SmokeQuery.scala') }}"
    user: "{{ rapids_proof_user | default(__rapids_user | default(omit), true) }}"
    seconds: "{{ rapids_timeout }}"
    master: "{{ __rapids_standalone | default(omit) }}"
  when: rapids_smoke_query | gpufleet.cluster.flag(true) and rapids_state == 'present' and not ansible_check_mode
  tags: [prove]
