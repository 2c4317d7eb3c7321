---
galaxy_info:
  author: The npuops.cann maintainers
  description: Deploy the custom operator packages
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
