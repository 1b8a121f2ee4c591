---
security_fixes:
  - >-
    Version 0.2.0 wrote Spark's secret, the S3 keys and HTCondor's tokens to each node's journal on every ``apply`` and
    ``plan``. **Replace them after you upgrade.** Change ``spark_secret``, or delete ``/etc/gpufleet/secrets/spark`` on
    the master. Delete ``/etc/condor/passwords.d/POOL`` on HTCondor's manager. Issue new S3 keys. Then run ``apply``
    while the cluster is idle. The old values stay in the journals, in syslog's files and wherever those are forwarded.
  - >-
    A login in a URL, ``gpufleet_proxy``'s included, no longer shows in output, in journals or on a node's command
    line, and HTCondor's package source is private if it has one. Replace any such password. Replace Cloudera
    Manager's too if it has a quote or a backslash and a node was ever drained.
  - A Spark or PJ2 daemon that the host's groups no longer ask for stays behind the firewall, and is reported.
  - The firewall restores itself when something flushes it. It follows ``spark.ui.port`` and covers Spark Connect.
  - A name that is taken out of ``spark_users`` is taken out of the group ``spark``.
bugfixes:
  - >-
    Removing Spark, a JDK or PJ2 leaves the files that others added. A change of release names those that it leaves
    behind, and a ``core-site.xml`` of your own beside Spark's configuration is no longer deleted.
  - A CUDA toolkit that has lost a file is repaired in its own folder, so libraries that were added to it stay in use.
  - "``spark_local_dirs`` refuses a folder ``spark`` that belongs to somebody else."
  - A limit no longer lets ``-e ROLE_state=absent`` remove a cluster's head without its workers.
  - "``--tags prove`` runs the closing jobs, and fails if a scheduler or one of its nodes is down."
  - "``check --prometheus`` and ``--html`` record a check that could not start as failed."
  - HTCondor's closing job starts in ``htcondor_work_dir``, and a shared file system that is not mounted is refused.
  - >-
    A PJ2 node can leave without hanging the Tracker. ``status`` finds a Tracker that has hung, and ``apply`` restarts
    it. The first ``apply`` after the upgrade restarts an idle Tracker; do that before you take a node out.
  - PJ2's closing job keeps off busy nodes, and ``plan`` accepts a move of the Tracker.
  - Archives, patches, ``files/`` and Kubernetes' ``pods.yml`` in an inventory's folder are not read as inventories.
  - "``init`` writes pins that suit an EC2 starter, and puts ``--instance`` and ``--os`` into it."
  - On YARN and Cloudera, ``spark_version`` counts where no Spark is found, as the error message says.
  - "``plan`` no longer fails on a GPU node whose driver the same plan installs."
  - A strict umask in sudoers does no harm, and a Spark worker or NodeManager that does not register fails by itself.
  - A run whose hosts all fail unlocks them, and an upgrade renews the locks of the hosts that wait.
  - An idle Spark master can change its address and its web port.
  - Results and exceptions can be pickled, copied and given to ``dataclasses.asdict``.
  - The driver's role reads apt's lists in linear time.
  - In a pipe only the steps that ran are printed, and a slow download prints its progress in place of retries.
minor_changes:
  - Hosts in none of gpufleet's groups, and files in ``group_vars`` or ``host_vars`` that nothing reads, are named.
  - Plain Ansible warns of the misspelt names that stop ``gpufleet``.
breaking_changes:
  - >-
    ``status`` lists every worker of the inventory, and exits 1 if one is missing or down. Give a worker that you have
    removed ``ROLE_state: absent`` in the inventory, or take it out.
  - >-
    A scheduler's target with no host in its group of workers is refused. Add the workers, and use ``--limit`` to
    build the head first.
  - >-
    ``gpufleet`` refuses a name that is one slip from one of its own even if the real one is set too, unless the real
    one's value uses it. Rename the variable, or pass ``--no-strict``.
  - >-
    Values that were misread are refused: a count, port or time of 0, a relative path on a node, a comment after an
    INI value, an unknown key in ``htcondor_users`` or ``gpufleet_upgrade_former``, and a URL in which it is unclear
    where the login ends. Correct each as the message says.
  - >-
    Name every Spark user in ``spark_users`` on every run, since a run without a name now revokes it. Members that
    0.2.0 added and that are no longer listed are only reported; remove them with ``gpasswd --delete NAME spark``.
  - Spark Connect's port is closed to hosts outside the cluster. Reach it through ``ssh -L 15002:localhost:15002``.
  - >-
    A Spark or JDK folder that 0.2.0 unpacked has no list of its files, so a removal leaves it and says so. Delete it
    once you have taken out what you added.
  - >-
    ``cuda_workspace_users`` now gives workspaces and a CUDA toolkit to the hosts of the group ``gpu``. Set it only for
    hosts that should have them.
  - "``init`` refuses ``--gpu`` for an EC2 starter. Give ``--instance``."
