---
- name: Make Ascend hosts ready to work
  vars:
    # A play's keywords see no inventory variables, so they are read from the first host.
    __cann_fleet: "{{ hostvars[groups['all'] | first] if groups['all'] else {} }}"
    __cann_serial: "{{ cann_serial | default(__cann_fleet.cann_serial) | default(0) }}"
  hosts: "{{ cann_hosts | default(__cann_fleet.cann_hosts) | default('all') }}"
  serial: "{{ __cann_serial }}"
  max_fail_percentage: >-
    {{ cann_max_fail_percentage | default(__cann_fleet.cann_max_fail_percentage)
       | default(100 if __cann_serial | string == '0' else 0) }}
  gather_facts: false
  tasks:
    # The three roles in one step: all is checked before an installer starts, and the script changes once.
    - name: Converge the toolkit, the custom operators and the environment
      npuops.cann.cann_converge:
      register: __cann_result

    - name: Summary
      ansible.builtin.debug:
        msg: "{{ {'would': __cann_result.steps} if ansible_check_mode and __cann_result is changed else __cann_result.summary }}"
