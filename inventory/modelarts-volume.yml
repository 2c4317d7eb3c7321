---
# ModelArts notebooks, with CANN on the volume. docs/modelarts.md compares this with "save image".
#
#   ansible-playbook -i inventory/modelarts-volume.yml site.yml
#
# After a restart, run this in the notebook: ~/work/Ascend/env/cann-restore
notebooks:
  hosts:
    # Notebooks share a host name and differ by port. The console shows both, as ssh://ma-user@HOST:PORT.
    notebook-1:
      ansible_host: notebooks.example.com
      ansible_port: 31248
  vars:
    ansible_user: ma-user
    ansible_ssh_private_key_file: ~/.ssh/modelarts.pem

    # Only ~/work survives a restart. The default volume of 5 GB is too small: choose 20 GB or more.
    cann_root: ~/work/Ascend
    cann_toolkit_version: 9.0.0
    cann_toolkit_accept_eula: false  # read Huawei's licence, then set this to true
    # The Python of your workload, which gets a Jupyter kernel.
    cann_python: ~/anaconda3/envs/PyTorch-2.1.0/bin/python3
