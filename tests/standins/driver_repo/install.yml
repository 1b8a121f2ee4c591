---
# Makes a lab node a GPU machine with no driver, on which the role nvidia_driver installs stand-in packages.
# Include this once, as root, in place of nvidia_smi/install.yml, and set in the inventory:
#   gpufleet_host_root: /opt/standin/host
#   nvidia_driver_repository: http://127.0.0.1:8765/nvidia
# `standin_machine` takes the keys of STATE in machine.py, such as {gpus: {gpus: 2}}.
# contents.py lists the versions. nvidia-smi shows the one that is installed and loaded.
- name: Build the repositories and libcuda
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", -m, "standins.{{ item }}"]
    chdir: "{{ lookup('ansible.builtin.first_found', 'repos.py') | dirname }}/../.."
  loop: [driver_repo.repos, nvidia_smi.libcuda]
  delegate_to: localhost
  run_once: true  # noqa: run-once[task] Scenarios use the linear strategy.
  vars:
    ansible_become: false
  register: standin_built
  changed_when: false

- name: Copy them
  ansible.builtin.copy:
    src: "{{ standin_built.results[item.result].stdout }}"
    dest: "{{ item.dest }}"
    mode: "0644"
  loop:
    - {result: 0, dest: /opt/standin.tar.gz}
    - {result: 1, dest: /usr/lib/libcuda.so.1}

- name: Set the machine up
  ansible.builtin.shell: >-
    mkdir -p /opt/standin && tar xf /opt/standin.tar.gz -C /opt/standin &&
    python3 /opt/standin/source/machine.py setup {{ standin_machine | default({}) | to_json | quote }}
  changed_when: true
