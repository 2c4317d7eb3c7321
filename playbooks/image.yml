---
- name: Provision a machine or a root file system that is to become an image
  vars:
    # A play's keywords see no inventory variables, so they are read from the first host.
    __cann_fleet: "{{ hostvars[groups['all'] | first] if groups['all'] else {} }}"
  hosts: "{{ cann_hosts | default(__cann_fleet.cann_hosts) | default('all') }}"
  gather_facts: false
  tasks:
    - name: Converge the toolkit, the custom operators and the environment
      npuops.cann.cann_converge:

    - name: Remove staged files and logs, and write the manifest
      npuops.cann.cann_image_seal:
      register: __cann_seal

    - name: Name the manifest
      ansible.builtin.debug:
        msg: "{{ __cann_seal.path }}"
