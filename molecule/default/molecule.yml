---
# `make test-containers` runs this with stand-in packages. docs/hardware-check.md lists its settings.
prerun: false  # the repository is the collection: there is nothing to install
dependency:
  enabled: false
ansible:
  cfg:
    defaults:
      callback_result_format: yaml
      inject_facts_as_vars: false
      interpreter_python: auto_silent
    connection:
      pipelining: true
    diff:
      always: true
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
  playbooks:
    converge: ../../playbooks/site.yml
    verify: ../../playbooks/verify.yml
scenario:
  test_sequence: [destroy, create, check, converge, idempotence, verify, destroy]
