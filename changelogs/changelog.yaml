---
ancestor: null
releases:
  0.1.0:
    release_date: "2027-01-02"
    changes:
      release_summary: >-
        The first release: a pinned NVIDIA driver, CUDA and GPU validation; Parallel Java 2, Spark with RAPIDS, YARN,
        Cloudera, HTCondor and Kubernetes workspaces; EC2 clusters; and the `gpufleet` library and command.
  0.2.0:
    release_date: "2027-01-02"
    changes:
      release_summary: Rolling upgrades of a cluster that is in use, and recovery from interrupted or faulty runs.
      major_changes:
        - >-
          The playbook ``upgrade``, ``gpufleet upgrade`` and ``Fleet.upgrade`` move the driver, CUDA and the JDK under
          running jobs, with a canary, batches and a way back.
      minor_changes:
        - "``status`` asks every node whether gpufleet has left it drained. It, ``plan`` and ``apply`` warn of one."
        - "``gpu_validate`` takes ``gpu_validate_state``, so that every role can be made absent."
        - "``gpufleet_package_lock_seconds`` sets the wait for another package manager."
        - HTCondor's machines report every 30 s, so that a restarted manager finds them sooner.
      bugfixes:
        - A package source that stalls fails after 120 s, and one that is broken no longer fails an install.
        - A unit whose boot link was deleted is enabled again.
        - "``absent`` also removes damaged Spark and JDK trees, empty folders and HTCondor's vendor key."
        - An INI inventory whose first host follows a byte order mark is refused, and not read as two hosts.
        - When every host of one target fails, the other targets are still built, and hosts that failed are unlocked.
        - A host that is down or has a full disk no longer stops the others.
        - "A Spark worker that is removed with ``--limit`` and ``-e spark_state=absent`` is drained."
        - A worker that loses its driver or CUDA in the same run leaves its scheduler first.
        - A package install that was interrupted is finished, and is never taken for complete.
        - A JDK, CUDA toolkit, Spark or HTCondor that has lost a program is repaired in its own version.
        - The booleans ``y`` and ``t`` are true everywhere, and an INI list such as ``a, b`` loses its spaces.
        - An odd or oversized answer from Spark, YARN or HTCondor gives a clear error.
      security_fixes:
        - Only a pool's own hosts can list its HTCondor machines and jobs.
      breaking_changes:
        - >-
          A program that matches the code ``package_manager`` should also match ``package_locked``, ``disk_full``,
          ``checksum_mismatch`` and ``download_failed``, which now name those causes.
        - >-
          To go on listing an HTCondor pool from other hosts, add their network to ``ALLOW_READ`` in
          ``htcondor_settings``.
        - >-
          A host that is named as one of gpufleet's groups is refused, since Ansible would skip that group's members.
          Rename it.
