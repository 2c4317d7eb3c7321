---
- name: Take an operator from source to a tested deployment
  ansible.builtin.import_playbook: playbooks/operator.yml
