---
- name: Read the inventory
  ansible.builtin.import_playbook: _inventory.yml

- name: Take an operator from source to a tested deployment
  vars_files: [vars/fleet.yml]
  hosts: "{{ __cann_hosts }}"
  gather_facts: false
  roles:
    - npuops.cann.cann_operator
