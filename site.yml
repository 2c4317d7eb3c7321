---
- name: Make Ascend hosts ready to work
  ansible.builtin.import_playbook: playbooks/site.yml
