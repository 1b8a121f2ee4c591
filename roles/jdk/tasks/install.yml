---
- name: Get the JDK
  ansible.builtin.import_tasks: fetch.yml

- name: Link to the JDK
  gpufleet.cluster.service:
    links:
      - path: "{{ __jdk.link }}"
        target: "{{ __jdk.home }}"

- name: Survey the result
  gpufleet.cluster.survey:
    roles: [jdk]

- name: Verify
  gpufleet.cluster.plan:
    role: jdk
    verify: true
