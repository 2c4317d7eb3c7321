---
# A ModelArts notebook that will be saved as an image, for other notebooks and for training jobs.
#
#   ansible-playbook -i inventory/modelarts-save-image.yml site.yml
#
# Then choose "Save Image" in the console, before the notebook stops. docs/modelarts.md has the details.
notebooks:
  hosts:
    notebook-1:
      ansible_host: notebooks.example.com
      ansible_port: 31248
  vars:
    ansible_user: ma-user
    ansible_ssh_private_key_file: ~/.ssh/modelarts.pem

    # Outside ~/work, which an image leaves out, and beside ~/Ascend, where some images have their own release.
    cann_root: ~/opt/Ascend
    cann_toolkit_version: 9.0.0
    cann_toolkit_accept_eula: false  # read Huawei's licence, then set this to true
    # The Python of your workload, which gets a Jupyter kernel. It too must be outside ~/work.
    cann_python: ~/anaconda3/envs/PyTorch-2.1.0/bin/python3
