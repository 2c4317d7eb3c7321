---
- name: Say what is wrong with each host, and how to fix it
  vars:
    # A play's keywords see no inventory variables, so they are read from the first host.
    __cann_fleet: "{{ hostvars[groups['all'] | first] if groups['all'] else {} }}"
  hosts: "{{ cann_hosts | default(__cann_fleet.cann_hosts) | default('all') }}"
  strategy: ansible.builtin.linear  # the report must wait for every host
  gather_facts: false
  roles:
    - npuops.cann.cann_audit
