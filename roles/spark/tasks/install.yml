---
- name: Install packages
  gpufleet.cluster.packages:
    names: "{{ __spark.packages }}"

- name: Download and unpack Spark
  gpufleet.cluster.artifact:
    request: "{{ __spark.archive }}"
  when: __spark.archive is mapping

- name: Create the account that Spark runs under
  ansible.builtin.user:
    name: "{{ __spark.user }}"
    home: "{{ __spark.user_home }}"
    create_home: false
    shell: /usr/sbin/nologin
    system: true
  when: __spark.new_user

- name: Set the users
  ansible.builtin.import_tasks: users.yml

- name: Survey the result
  gpufleet.cluster.survey:
    roles: [spark]

- name: Verify
  gpufleet.cluster.plan:
    role: spark
    verify: true
