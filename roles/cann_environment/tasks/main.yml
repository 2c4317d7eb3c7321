---
- name: Write the CANN environment
  npuops.cann.cann_converge:
    parts: [environment]
