---
# Asks ModelArts for its notebooks and Lite Servers. A copy's name must end in modelarts.yml.
#
#   pip install -r requirements.txt
#   export HUAWEICLOUD_SDK_AK=... HUAWEICLOUD_SDK_SK=... HUAWEICLOUD_SDK_PROJECT_ID=...
#   ansible-inventory -i inventory/example.modelarts.yml --graph
#
# docs/inventory.md lists every option.
plugin: npuops.cann.modelarts
region: cn-southwest-2

kinds: [notebooks, servers]
scope: own  # "all" lists everyone's, and needs wider permissions
statuses: [running]

# Each value is a Jinja2 expression, so plain text needs quotes of its own.
compose:
  ansible_ssh_private_key_file: "'~/.ssh/modelarts.pem'"
  ansible_user: ansible_user | default('root')
  # Only ~/work survives a notebook's restart.
  cann_root: "'/home/ma-user/work/Ascend' if modelarts_kind == 'notebook' else '/usr/local/Ascend'"

groups:
  ascend_910b: "'snt9b' in modelarts_flavor | lower"

keyed_groups:
  - key: modelarts_tags | default({})
    prefix: tag

# A notebook's port may change when it restarts, so keep the cache short.
# cache: true
# cache_plugin: ansible.builtin.jsonfile
# cache_connection: ~/.cache/ansible-modelarts
# cache_timeout: 300
