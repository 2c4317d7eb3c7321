---
galaxy_info:
  author: The npuops.cann maintainers
  description: Generate, build, test and deploy an operator project
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
