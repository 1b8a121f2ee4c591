---
minor_changes:
  - >-
    A run plans the whole cluster in one step, and only the hosts that differ are locked and enter the building plays.
    ``-vvv`` shows each survey and the plan. Closing jobs run after all targets are built.
  - >-
    ``plan`` and ``--check --diff`` show the lines that change in a file, with secrets masked. In JSON, ``before`` and
    ``after`` of an edited file hold those lines.
  - On a host with SELinux, managed files get the context that the policy has for their paths.
  - In a play of your own, the roles ``nvidia_driver``, ``cuda`` and ``jdk`` each survey the host for themselves.
