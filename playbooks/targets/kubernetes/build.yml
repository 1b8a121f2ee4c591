---
- name: Give users workspaces on Kubernetes
  hosts: localhost
  gather_facts: false
  become: false
  connection: local
  vars:
    ansible_become: false  # The inventory may set it for all hosts, but the kubeconfig is the user's own.
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Run the role k8s_workspace
      ansible.builtin.include_role:
        name: gpufleet.cluster.k8s_workspace
      when: k8s_workspace_users is defined
      tags: [always]  # The role's own tasks say which tags they run under.
