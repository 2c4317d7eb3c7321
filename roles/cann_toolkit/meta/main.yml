---
galaxy_info:
  author: The npuops.cann maintainers
  description: Install the CANN toolkit, ops and NNAL
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
