---
- name: Deploy the custom operator packages
  npuops.cann.cann_converge:
    parts: [custom_ops]
