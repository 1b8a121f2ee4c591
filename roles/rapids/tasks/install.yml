---
- name: Install packages
  gpufleet.cluster.packages:
    names: "{{ __rapids.packages }}"

- name: Download jars
  gpufleet.cluster.artifact:
    request: "{{ item }}"
  loop: "{{ __rapids.downloads }}"
  loop_control:
    label: "{{ item.name }}"

# Between the downloads and the removals, so that the commands never name a jar that is not there.
- name: Write the commands and the discovery script
  gpufleet.cluster.service:
    role: rapids

- name: See again which jars are in use, since a job may have started during the downloads
  when: __rapids.stale | length > 0 and __rapids.downloads | length > 0
  block:
    - name: Survey the host again
      gpufleet.cluster.survey:
        roles: [rapids]

    - name: Plan again
      gpufleet.cluster.plan:
        role: rapids
      register: __rapids_later

- name: Remove jars that are no longer wanted
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ __rapids_later.stale | default(__rapids.stale) }}"

- name: Survey the result
  gpufleet.cluster.survey:
    roles: [rapids]

- name: Verify
  gpufleet.cluster.plan:
    role: rapids
    verify: true
