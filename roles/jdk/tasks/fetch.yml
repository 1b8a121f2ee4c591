---
# An entry point: installs the planned JDK, but leaves the link alone.
- name: Keep the host's default Java
  gpufleet.cluster.alternatives_hold:
    choices: "{{ __jdk.keep_defaults }}"
  when: __jdk.keep_defaults | length > 0

- name: Record which packages are ours
  gpufleet.cluster.service:
    files: "{{ __jdk.records }}"
  when: __jdk.records | length > 0

- name: Install the distribution's JDK
  gpufleet.cluster.packages:
    names: "{{ __jdk.packages }}"
    state: "{{ 'reinstalled' if __jdk.reinstall | default(false) else 'present' }}"

- name: Unpack the JDK's archive
  gpufleet.cluster.artifact:
    request: "{{ __jdk.archive }}"
  when: __jdk.archive is mapping
