---
namespace: npuops
name: cann
version: 0.1.0
readme: README.md
authors:
  - The npuops.cann maintainers
description: Install Huawei's CANN toolkit, ops and custom operators on Ascend hosts, with an environment that reaches every process
license:
  - GPL-3.0-or-later
tags: [infrastructure, linux, tools, ascend, cann, npu, huawei, modelarts]
dependencies: {}
repository: https://github.com/npuops/ansible-collection-cann
build_ignore:
  - .*
  - "*.tar.gz"
  - "*/__pycache__"
  - ansible.cfg
  - benchmarks
  - build
  - cann-report
  - collections
  - demo
  - Makefile
  - molecule
  - playbooks/collections
  - pyproject.toml
  - requirements-*.txt
  - site.yml
  - tests
