---
# The inventory of notebook-setup. Change any of this with -e.
all:
  hosts:
    notebook:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
      cann_root: ~/work/Ascend
      cann_python: "{{ lookup('ansible.builtin.env', 'NOTEBOOK_PYTHON') }}"
