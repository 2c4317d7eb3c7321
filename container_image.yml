---
- name: Build a container image with CANN in it
  ansible.builtin.import_playbook: playbooks/container_image.yml
