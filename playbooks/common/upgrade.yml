---
# A failure during a host's upgrade is recorded, and fails the host at the playbook's end.
# Until then the step `gate` keeps later batches from starting.
- name: Plan the upgrade
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'all', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: &wiring [../targets/pj2/vars.yml, ../targets/spark/vars.yml, ../targets/yarn/vars.yml, ../targets/cdp/vars.yml, ../targets/htcondor/vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: __gpufleet_plan is undefined

    - name: Plan the host's upgrade
      block:
        - name: Look for an unfinished upgrade
          gpufleet.cluster.upgrade:
            step: read
          register: __upgrade

        - name: List the available drivers
          gpufleet.cluster.nvidia_survey:
          when: __upgrade.has_driver

        - name: Find which parts need an upgrade
          gpufleet.cluster.upgrade:
            step: plan
          register: __upgrade
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: tasks/unlock_failed.yml

- name: Upgrade a canary
  hosts: "{{ lookup('gpufleet.cluster.rollout', 'hosts') }}"
  serial: "{{ query('gpufleet.cluster.rollout', 'sizes') }}"
  gather_facts: false
  become: true
  vars_files: *wiring
  tasks:
    - name: See whether a canary is still needed
      gpufleet.cluster.upgrade:
        step: gate
        canary: true
      register: __upgrade_gate

    - name: End the play once a canary has passed or failed
      ansible.builtin.meta: end_play
      when: not __upgrade_gate.open

    - name: Prepare the node
      ansible.builtin.import_tasks: tasks/upgrade_prepare.yml

    - name: Upgrade the node
      ansible.builtin.include_tasks: tasks/upgrade_host.yml
      when: __upgrade_ready

- name: Prepare the other nodes
  hosts: "{{ lookup('gpufleet.cluster.rollout', 'hosts') }}"
  gather_facts: false
  become: true
  vars_files: *wiring
  tasks:
    - name: Prepare the node
      ansible.builtin.import_tasks: tasks/upgrade_prepare.yml

- name: Upgrade the other nodes in batches
  hosts: "{{ lookup('gpufleet.cluster.rollout', 'hosts') }}"
  serial: "{{ query('gpufleet.cluster.rollout', 'sizes') }}"
  gather_facts: false
  become: true
  vars_files: *wiring
  tasks:
    - name: Check that no earlier node failed or is still drained
      gpufleet.cluster.upgrade:
        step: gate
      register: __upgrade_gate

    - name: Stop the rollout
      ansible.builtin.meta: end_play
      when: not __upgrade_gate.open

    - name: Upgrade the node
      ansible.builtin.import_tasks: tasks/upgrade_host.yml

- name: Report on the upgrade
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'all') }}"
  gather_facts: false
  vars_files: *wiring
  tasks:
    - name: Report on the host
      block:
        - name: Report the host's versions and warnings
          gpufleet.cluster.upgrade:
            step: report
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: tasks/unlock_failed.yml
