---
- name: Provision a machine or a root file system that is to become an image
  ansible.builtin.import_playbook: playbooks/image.yml
