---
# No host fails in a turn: its problems wait for the playbook's end, and the action `upgrade` stops the rollout.
- name: Plan the upgrade
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'all', include_keepalive_host=true) }}"
  gather_facts: false
  become: true
  vars_files: &wiring [../targets/pj2/vars.yml, ../targets/spark/vars.yml, ../targets/yarn/vars.yml, ../targets/cdp/vars.yml, ../targets/htcondor/vars.yml]
  tasks:
    - name: End the play for other hosts
      ansible.builtin.meta: end_host
      when: not lookup('gpufleet.cluster.hosts', 'all', member=true)

    - name: Plan the host's upgrade
      block:
        - name: Look for an unfinished upgrade
          gpufleet.cluster.upgrade:
            step: read
          register: __upgrade

        - name: Ask which drivers are on offer
          gpufleet.cluster.nvidia_survey:
          when: __upgrade.has_driver

        - name: Find what is to move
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

    - name: End the search for a canary
      ansible.builtin.meta: end_play
      when: not __upgrade_gate.open

    - name: Get ready
      ansible.builtin.import_tasks: tasks/upgrade_prepare.yml

    - name: Take a turn
      ansible.builtin.include_tasks: tasks/upgrade_host.yml
      when: __upgrade_ready

- name: Get the other nodes ready
  hosts: "{{ lookup('gpufleet.cluster.rollout', 'hosts') }}"
  gather_facts: false
  become: true
  vars_files: *wiring
  tasks:
    - name: Get ready
      ansible.builtin.import_tasks: tasks/upgrade_prepare.yml

- name: Upgrade the other nodes in batches
  hosts: "{{ lookup('gpufleet.cluster.rollout', 'hosts') }}"
  serial: "{{ query('gpufleet.cluster.rollout', 'sizes') }}"
  gather_facts: false
  become: true
  vars_files: *wiring
  tasks:
    - name: See whether every earlier node has returned
      gpufleet.cluster.upgrade:
        step: gate
      register: __upgrade_gate

    - name: Stop the rollout
      ansible.builtin.meta: end_play
      when: not __upgrade_gate.open

    - name: Take a turn
      ansible.builtin.import_tasks: tasks/upgrade_host.yml

- name: Sum the upgrade up
  hosts: "{{ lookup('gpufleet.cluster.hosts', 'all') }}"
  gather_facts: false
  vars_files: *wiring
  tasks:
    - name: Sum the host's upgrade up
      block:
        - name: Say where the host stands
          gpufleet.cluster.upgrade:
            step: report
      always:
        - name: Unlock on failure
          ansible.builtin.import_tasks: tasks/unlock_failed.yml
