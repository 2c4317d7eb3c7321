---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: The first release. It installs, upgrades and audits CANN, its
        ops and custom operator packages on Ascend hosts, and builds operators and
        images.
    fragments:
      - 0.1.0.yml
    modules:
      - description: Examine one host for the audit's report
        name: cann_audit
        namespace: ''
      - description: Bring a host's CANN prefix to the state that the :literal:`cann\_\*`
          variables declare
        name: cann_converge
        namespace: ''
      - description: Say what is wrong with CANN on a host, and how to fix it
        name: cann_doctor
        namespace: ''
      - description: Download packages into a prefix's staging folder
        name: cann_download
        namespace: ''
      - description: Gather facts about CANN, the driver and the chip
        name: cann_facts
        namespace: ''
      - description: Start a throw\-away podman container, turn it into an image,
          or remove it
        name: cann_image_container
        namespace: ''
      - description: Remove staged files and installer logs, and write an image's
          manifest
        name: cann_image_seal
        namespace: ''
      - description: Build, test or deploy an operator project
        name: cann_operator
        namespace: ''
      - description: Find a deployed kernel's binary, and give the commands that debug
          and profile it
        name: cann_operator_info
        namespace: ''
      - description: Describe a CANN :literal:`.run` file without running it
        name: cann_package_info
        namespace: ''
      - description: Compare the audited hosts, and write the reports
        name: cann_report
        namespace: ''
      - description: Pack an installed CANN release into :literal:`cann\_toolkit\_source`
        name: cann_snapshot
        namespace: ''
      - description: Use CANN as a new login would, and print a report that is safe
          to paste
        name: cann_verify
        namespace: ''
    plugins:
      inventory:
        - description: Huawei Cloud ModelArts notebooks and Lite Servers
          name: modelarts
          namespace: null
    release_date: '2027-01-02'
