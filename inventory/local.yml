---
# This machine, for the current account, in ~/Ascend. Add --become to install in /usr/local/Ascend for everyone.
#
#   ansible-playbook -i inventory/local.yml site.yml -e cann_toolkit_accept_eula=true
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
  vars:
    cann_toolkit_version: "9.0.0"
    # cann_toolkit_chip: 910b  # needed only where there is no NPU to ask
