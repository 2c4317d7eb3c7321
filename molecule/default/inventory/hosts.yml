---
all:
  vars:
    cann_toolkit_source: "{{ lookup('env', 'CANN_TEST_PACKAGES') or undef('Set CANN_TEST_PACKAGES to a folder of packages.') }}"
    cann_toolkit_accept_eula: "{{ lookup('env', 'CANN_TEST_ACCEPT_EULA') or false }}"
    cann_toolkit_chip: "{{ lookup('env', 'CANN_TEST_CHIP') or '910b' }}"
    cann_toolkit_components: [toolkit, ops, nnal]
    cann_custom_ops_packages: "{{ query('fileglob', cann_toolkit_source ~ '/custom_opp*.run') | sort }}"
    # An ordinary account cannot install g++, so its image must have it.
    container_image: "{{ lookup('env', 'CANN_TEST_IMAGE') or 'localhost/cann-test:full' }}"
    container_run_args: "{{ lookup('env', 'CANN_TEST_RUN_ARGS') }}"
  children:
    containers:
      vars:
        ansible_connection: containers.podman.podman
        ansible_user: "{{ account }}"
      hosts:
        cann-root-new:
          account: root
          container_image: "{{ lookup('env', 'CANN_TEST_IMAGE') or 'localhost/cann-test:bare' }}"
        cann-root-old:
          account: root
        cann-account-new:
          account: worker
        cann-account-old:
          account: worker
    new_layout:
      vars:
        cann_toolkit_version: "{{ lookup('env', 'CANN_TEST_NEW_RELEASE') or '9.0.0' }}"
      hosts:
        cann-root-new:
        cann-account-new:
    old_layout:
      vars:
        cann_toolkit_version: "{{ lookup('env', 'CANN_TEST_OLD_RELEASE') or '8.1.RC1' }}"
      hosts:
        cann-root-old:
        cann-account-old:
