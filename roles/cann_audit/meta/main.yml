---
galaxy_info:
  author: The npuops.cann maintainers
  description: Audit CANN on a fleet
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
