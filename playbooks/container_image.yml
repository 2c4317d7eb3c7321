---
- name: Build a container image with CANN in it
  hosts: localhost
  gather_facts: false
  roles:
    - npuops.cann.cann_image
