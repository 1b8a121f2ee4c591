---
# A failure waits for the last task, since this host may have other schedulers to read.
- name: Read the scheduler and list its nodes
  tags: [always]
  block:
    - name: Read the scheduler
      ansible.builtin.include_role:
        name: gpufleet.cluster.{{ __status_read.role }}
        tasks_from: status.yml
        apply:
          delegate_to: "{{ __status_read.host }}"
          tags: [always]

    - name: List the inventory's nodes
      gpufleet.cluster.status:
        step: compare
        target: "{{ __status_read.target }}"
        scheduler: "{{ lookup('ansible.builtin.vars', '__' ~ __status_read.role ~ '_status').gpufleet.facts.scheduler }}"
  rescue:
    - name: Note that the scheduler cannot be read
      gpufleet.cluster.status:
        step: give_up
        failure: "{{ ansible_failed_result }}"
