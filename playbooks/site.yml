---
- name: Read the inventory
  ansible.builtin.import_playbook: _inventory.yml

- name: Make Ascend hosts ready to work
  vars_files: [vars/fleet.yml]
  hosts: "{{ __cann_hosts }}"
  serial: >-
    {{ __cann_serial if [__cann_serial] | flatten | map('string') | reject('match', '[0-9]+%?$') | list == []
       else undef('cann_serial is ' ~ __cann_serial ~ '. Give a number of hosts, or a share such as 25%.') }}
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
