---
- name: Verify CANN, and print a report
  ansible.builtin.import_playbook: playbooks/verify.yml
