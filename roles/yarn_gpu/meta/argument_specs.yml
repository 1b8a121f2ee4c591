---
argument_specs:
  main:
    short_description: Turn GPU scheduling on in an Apache Hadoop cluster
    description:
      - Edits the files of an existing Hadoop 3.1 or later, keeps a devices cgroup for YARN, and checks that the ResourceManager sees every GPU.
      - Run it on the ResourceManagers, the NodeManagers and the clients. It restarts nothing without C(gpufleet_restart).
    options:
      yarn_gpu_state:
        type: str
        choices: [present, absent]
        default: present
        description: With V(absent), the values that the role changed on this host go back.
      yarn_gpu_offer_gpus:
        type: bool
        default: true
        description:
          - Whether this host's NodeManager offers GPUs. Set it to false for ResourceManagers, clients and CPU nodes.
          - The playbooks set it for hosts that are in both C(yarn_nodemanager) and C(gpu).
      yarn_gpu_accept_nobody:
        type: bool
        default: false
        description: Accept that, without Kerberos, jobs on GPU nodes come to run as the user C(nobody).
      yarn_gpu_user:
        type: str
        default: yarn
        description: The user that runs YARN's daemons on this host.
      yarn_gpu_home:
        type: path
        description: Hadoop's folder. By default that of a running daemon, else C(/usr/lib/hadoop-yarn), C(/opt/hadoop) or C(/usr/local/hadoop).
      yarn_gpu_conf_dir:
        type: path
        description: The folder of C(yarn-site.xml). By default that of a running daemon, else C(etc/hadoop) in Hadoop's folder, else C(/etc/hadoop/conf).
      yarn_gpu_resourcemanager_unit:
        type: str
        description: The ResourceManager's systemd unit. By default the one that it runs in, if that is named after it.
      yarn_gpu_nodemanager_unit:
        type: str
        description: The NodeManager's systemd unit. By default the one that it runs in, if that is named after it.
      yarn_gpu_hostname:
        type: str
        description: This host's name in YARN, if that is none of its own names.
      yarn_gpu_client_host:
        type: str
        description: The inventory name of the host that asks the ResourceManager. The playbooks take the first client, and the role alone the first host.
      yarn_gpu_dependent_hosts:
        type: list
        elements: str
        default: []
        description: For a ResourceManager, the NodeManagers that offer GPUs. It can be absent only together with them. The playbooks set it.
      yarn_gpu_job_user:
        type: str
        description: The user who asks the ResourceManager and runs the closing job, and who holds the Kerberos ticket. By default, Ansible's login user.
      yarn_gpu_resourcemanager_urls:
        type: list
        elements: str
        default: []
        description: The ResourceManagers' web addresses. By default, those of C(yarn-site.xml).
      yarn_gpu_ca_bundle:
        type: path
        description: A PEM file on the controller with the authority of the ResourceManagers' certificates. By default, C(gpufleet_ca_bundle).
      yarn_gpu_timeout:
        type: int
        default: 300
        description: Seconds to wait for a restarted daemon, and for the GPUs to show.
