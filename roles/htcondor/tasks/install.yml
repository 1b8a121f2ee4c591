---
- name: Install the package
  when: __htcondor.package is mapping
  block:
    - name: Trust the vendor's signing key
      gpufleet.cluster.artifact:
        request: "{{ __htcondor.package.key }}"
      when: __htcondor.package.key is mapping

    - name: Set the repository and the pin
      gpufleet.cluster.service:
        request: "{{ __htcondor.package.sources }}"

    - name: Install HTCondor
      gpufleet.cluster.packages:
        names: "{{ __htcondor.package.names }}"
        options: "{{ __htcondor.package.options }}"
        state: "{{ 'reinstalled' if __htcondor.package.reinstall else 'present' }}"

- name: Create the account that runs the closing job
  ansible.builtin.user:
    name: "{{ __htcondor.proof_user }}"
    home: /nonexistent
    create_home: false
    shell: /usr/sbin/nologin
    system: true
  when: __htcondor.new_proof_user

- name: Create the users' accounts
  ansible.builtin.user:
    name: "{{ item.name }}"
    uid: "{{ item.uid }}"
    home: "{{ item.home }}"
    shell: /bin/bash
  loop: "{{ __htcondor.accounts }}"

- name: Give new users the example job
  gpufleet.cluster.cuda_workspace:
    folders: "{{ __htcondor.example.folders }}"
    files: "{{ __htcondor.example.files }}"
    last: "{{ __htcondor.example.last }}"
  when: __htcondor.example.folders | length > 0

- name: Survey the result
  gpufleet.cluster.survey:
    roles: [htcondor]

- name: Verify
  gpufleet.cluster.plan:
    role: htcondor
    verify: true
