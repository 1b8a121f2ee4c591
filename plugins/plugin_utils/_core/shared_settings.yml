---
# Variables that every role honours, in the form of a role's argument spec.
gpufleet_cluster:
  type: str
  description: The cluster's name. On EC2 it is the tag `gpufleet:cluster`.
gpufleet_reboot:
  type: bool
  default: false
  description: Consent to reboot a host that needs it.
gpufleet_restart:
  type: bool
  default: false
  description: Consent to restart a scheduler's daemons while they run jobs.
gpufleet_image_build:
  type: bool
  default: false
  description: Install for a GPU that is not there. Nothing is loaded or validated.
gpufleet_address:
  type: str
  description: The IPv4 address that this host's daemons bind to. By default, its private address.
gpufleet_catalogue:
  type: dict
  description: Entries to add to the version catalogue, for a GPU or a release that it lacks.
gpufleet_mirror:
  type: str
  description: A URL under which every download is found by its file name. It replaces the publishers' servers.
gpufleet_artifacts:
  type: path
  description: A folder on the controller. A download whose file name is found there is copied from it.
gpufleet_pypi_index:
  type: str
  description: The package index that pip uses on the nodes. By default, pip's own configuration decides.
gpufleet_maven_repository:
  type: str
  description: The URL of the Maven repository that jars come from. By default, the one that `maven_artifact` uses.
gpufleet_proxy:
  type: str
  description: The HTTP proxy for downloads and packages. By default, the node's own configuration decides.
gpufleet_no_proxy:
  type: str
  description: Comma-separated hosts that are reached without `gpufleet_proxy`.
gpufleet_ca_bundle:
  type: path
  description: A PEM file on the controller with the authorities that downloads trust, in place of the node's.
gpufleet_download_dir:
  type: path
  default: /var/cache/gpufleet
  description: Where nodes keep downloads while they install them.
gpufleet_keep_downloads:
  type: bool
  default: false
  description: Keep a download after it has been installed.
gpufleet_nvidia_smi:
  type: path
  description: The path of `nvidia-smi`, where it is neither on PATH nor in a usual place.
gpufleet_host_root:
  type: path
  default: /
  description: Where the host's `/sys` and `/proc` are found, when the managed node is a container on it.
jdk_home:
  type: path
  description: The JDK that roles which run Java use. The role `jdk` sets it; set it yourself to run them without that role.
gpufleet_drain_seconds:
  type: int
  default: 3600
  description: How long draining or removing a node waits for its running jobs before it leaves that node as it was.
gpufleet_drain_kill:
  type: bool
  default: false
  description: Consent to end the jobs that still run after `gpufleet_drain_seconds`.
gpufleet_upgrade_batch:
  type: int
  default: 1
  description: How many nodes an upgrade takes out at a time, once its canary has passed.
gpufleet_upgrade_former:
  type: dict
  description: The settings with which a node goes back to its former driver, where the inventory's cannot find it.
gpufleet_upgrade_one_way:
  type: bool
  default: false
  description: Consent to upgrade a driver that is no longer on offer. A node that fails then stays drained.
gpufleet_package_lock_seconds:
  type: int
  default: 300
  description: How long to wait for another package manager on the host, such as a new cloud host's own updates.
gpufleet_lock_minutes:
  type: int
  default: 60
  description: How long a run's lock on a host keeps out other controllers if the run never releases it. A run that drains nodes adds `gpufleet_drain_seconds`.
gpufleet_break_lock:
  type: bool
  default: false
  description: Take over hosts that another run holds.
