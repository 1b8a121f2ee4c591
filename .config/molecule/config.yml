---
# Settings of every scenario. docs/testing.md shows what a scenario adds.
prerun: false

dependency:
  name: galaxy
  enabled: false

ansible:
  env:
    # Scenarios run with the users' settings. Molecule's own would turn host key checking off.
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
    GPUFLEET_LAB_HOSTS: ${MOLECULE_PROJECT_DIRECTORY}/tests/support/vendors.hosts
  playbooks:
    create: ../shared/create.yml
    destroy: ../shared/destroy.yml

verifier:
  name: testinfra

scenario:
  create_sequence: [create, prepare]
  check_sequence: [destroy, create, prepare, check, destroy]
  converge_sequence: [create, prepare, converge]
  destroy_sequence: [destroy]
  test_sequence: [destroy, create, prepare, check, converge, idempotence, verify, destroy]
