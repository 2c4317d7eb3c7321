---
- name: Check the input, generate and build
  npuops.cann.cann_operator:
    step: build
  register: __cann_operator_build

- name: Bring the package to each host
  when: __cann_operator_build.build is defined
  block:
    - name: Collect the package and test it
      npuops.cann.cann_operator:
        step: test
        build: "{{ __cann_operator_build.build }}"
      register: __cann_operator_test

    - name: Deploy the package
      npuops.cann.cann_operator:
        step: deploy
        build: "{{ __cann_operator_build.build }}"
      register: __cann_operator_deploy
      when: __cann_operator_test is succeeded  # even under ignore_errors

    - name: Give the commands that debug and profile it
      npuops.cann.cann_operator_info:
        name: "{{ __cann_operator_build.build.name }}"
      register: __cann_operator_info
      when: __cann_operator_deploy.deployed | default(false)

- name: Summary
  ansible.builtin.debug:
    msg:
      package: "{{ __cann_operator_build.package | default(omit) }}"
      tests: "{{ __cann_operator_test.tests | default(omit) }}"
      reports: "{{ __cann_operator_test.reports | default(omit) }}"
      next: "{{ __cann_operator_build.advice | default(omit) }}"
      steps: >-
        {{ [__cann_operator_build, __cann_operator_test, __cann_operator_deploy]
           | selectattr('steps', 'defined') | map(attribute='steps') | flatten }}
