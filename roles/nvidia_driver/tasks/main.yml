---
# A playbook that has more to do before a host may fail uses plan.yml and converge.yml by themselves.
- name: Find what differs
  ansible.builtin.import_tasks: plan.yml

- name: Converge
  ansible.builtin.import_tasks: converge.yml

- name: Fail a host that waits for a reboot
  gpufleet.cluster.final_report:
  when: __nvidia_driver.reboot
