---
galaxy_info:
  author: The npuops.cann maintainers
  description: Build a container image with CANN in it
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
