---
- name: Read the inventory
  ansible.builtin.import_playbook: _inventory.yml

- name: Make Ascend hosts ready to work
  vars_files: [vars/fleet.yml]
  hosts: "{{ __cann_hosts }}"
  serial: "{{ __cann_serial }}"
  max_fail_percentage: "{{ __cann_max_fail_percentage }}"
  gather_facts: false
  tasks:
    # The three roles in one step: all is checked before an installer starts, and the script changes once.
    - name: Converge the toolkit, the custom operators and the environment
      npuops.cann.cann_converge:
      register: __cann_result

    - name: Summary
      ansible.builtin.debug:
        msg: "{{ {'would': __cann_result.steps} if ansible_check_mode and __cann_result is changed else __cann_result.summary }}"
