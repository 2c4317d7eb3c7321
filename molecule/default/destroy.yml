---
- name: Destroy the containers
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the containers
      ansible.builtin.command:
        argv: "{{ ['podman', 'rm', '--force', '--ignore', '--time=0'] + groups['containers'] }}"
      changed_when: true
