---
- name: Say what is wrong with each host, and how to fix it
  ansible.builtin.import_playbook: playbooks/audit.yml
