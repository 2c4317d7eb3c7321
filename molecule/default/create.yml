---
- name: Create the containers
  hosts: containers
  gather_facts: false
  tasks:
    - name: Start the container
      ansible.builtin.command:
        cmd: >-
          podman run --detach --replace --name {{ inventory_hostname | quote }} --user root --entrypoint sleep
          {{ container_run_args }} {{ container_image | quote }} infinity
      delegate_to: localhost
      changed_when: true

    - name: Add the ordinary account
      ansible.builtin.command:
        argv: [podman, exec, "{{ inventory_hostname }}", useradd, --create-home, "{{ account }}"]
      delegate_to: localhost
      when: account != 'root'
      changed_when: true
