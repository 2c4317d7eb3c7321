---
- name: Examine the host
  npuops.cann.cann_audit:
  vars:
    # Without it, Ansible itself would leave ~/.ansible/tmp on the host.
    ansible_pipelining: "{{ hostvars[inventory_hostname].ansible_pipelining | default(true) }}"
  register: __cann_audit_host

- name: Compare the hosts, and write the reports
  npuops.cann.cann_report:
    registered: __cann_audit_host
  run_once: true  # noqa: run-once[task]
  register: __cann_audit_report

- name: Fail the hosts that have an error
  ansible.builtin.fail:
    msg: The audit found an error; see the table above.
  when: inventory_hostname in __cann_audit_report.errors
