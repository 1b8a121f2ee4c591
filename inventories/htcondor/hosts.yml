---
# A teaching pool: ansible-playbook site.yml -i inventories/htcondor/hosts.yml
htcondor_manager:  # Exactly one host. One machine may be in all three groups.
  hosts:
    head.example.org:
htcondor_submit:  # Where users log in. It gets nvcc, with or without a GPU of its own.
  hosts:
    head.example.org:
htcondor_execute:
  hosts:
    node[1:4].example.org:
  vars:
    htcondor_queue: TEST  # Jobs choose it with: Requirements = MTYPE == "TEST"
gpu:  # These get the driver, and offer their GPUs.
  children:
    htcondor_execute:
all:
  vars:
    # Each gets an account on every host, /work/NAME and ~/example.
    htcondor_users: []
    # True if all hosts mount the same homes and /work.
    htcondor_shared_filesystem: false
