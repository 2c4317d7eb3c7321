---
# Settings of a whole play: from -e, or else from the first host that has them. See _inventory.yml.
__cann_hosts: "{{ cann_hosts | default(hostvars.values() | map(attribute='cann_hosts') | select('defined') | first) | default('all') }}"
__cann_serial: "{{ cann_serial | default(hostvars.values() | map(attribute='cann_serial') | select('defined') | first) | default(0) }}"
__cann_max_fail_percentage: >-
  {{ cann_max_fail_percentage
     | default(hostvars.values() | map(attribute='cann_max_fail_percentage') | select('defined') | first)
     | default(100 if __cann_serial | string == '0' else 0) }}
