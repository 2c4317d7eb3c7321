---
- name: Install the CANN toolkit, ops and NNAL
  npuops.cann.cann_converge:
    parts: [toolkit]
