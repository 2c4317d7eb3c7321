---
# A fleet over SSH. Each host gets the files for its own CPU and chip.
#
#   ansible-playbook -i inventory/bare-metal.yml site.yml --check --diff
all:
  hosts:
    npu-[01:08].example:
  vars:
    ansible_user: admin
    ansible_become: true

    cann_toolkit_version: "9.0.0"
    cann_toolkit_accept_eula: false  # read Huawei's licence, then make this true
    cann_toolkit_components: [toolkit, ops, nnal]
    cann_toolkit_source: ~/cann-packages  # leave it out to download from Huawei

    # cann_toolkit_users: [trainer]  # may open the NPU devices
    # cann_python: /opt/conda/envs/train/bin/python
    # cann_custom_ops_packages:
    #   - src: ~/cann-packages/custom_opp_ubuntu_aarch64.run
    # cann_serial: 25%  # a bad release stops after the first batch
