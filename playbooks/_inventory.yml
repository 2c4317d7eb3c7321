---
# A play's `hosts` and `serial` can see inventory variables only through `hostvars`, which the first play creates.
- name: Read the inventory
  hosts: all
  gather_facts: false
  tasks: []
