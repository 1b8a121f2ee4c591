---
- name: Give and revoke the right to submit jobs
  ansible.builtin.command:
    argv: "{{ ['gpasswd'] + item }}"  # Unlike usermod, it takes directory users too.
  loop: "{{ __spark.membership }}"
  changed_when: true

- name: Record who has that right from gpufleet
  gpufleet.cluster.service:
    request: "{{ __spark.record }}"
