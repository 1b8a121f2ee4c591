---
breaking_changes:
  - >-
    gpufleet requires ansible-core 2.16 to 2.21, the newest tested release, because it uses a few of Ansible's private
    interfaces. Installing the Python package selects a core in that range. With only the collection installed, a
    newer core warns that it is unsupported.
minor_changes:
  - In a pipe, the command prints Ansible's step ``Validating arguments against arg spec`` only if it fails.
