---
# The action plugin takes its defaults from here. Words are not listed under `choices`, so that any letter case works.
argument_specs:
  main:
    short_description: Generate, build, test and deploy an operator project
    description:
      - Builds a copy of the project once for each CPU, SoC and release, and keeps the package on the controller.
      - Tests it on each host in a private install, and only then deploys it as C(cann_custom_ops) does.
    author: The npuops.cann maintainers (@npuops)
    options:
      cann_root:
        type: str
        description: The prefix, as in the C(cann_toolkit) role. Its live release is the one that builds.
      cann_python:
        type: str
        description: The Python that CANN's tools run in. The default is the one that the environment was written with.
      cann_operator_project:
        type: str
        description: A project from C(msopgen), or a tree like ops-nn, on the controller. A copy of it is built.
      cann_operator_json:
        type: str
        description:
          - The operator's definition for C(msopgen), on the controller.
          - While the project has no C(build.sh), it is generated from this. Files that exist are kept.
      cann_operator_framework:
        type: str
        description: The plugin that C(msopgen) adds, as V(tensorflow), V(pytorch), V(onnx) or V(caffe).
      cann_operator_name:
        type: str
        description: The name that the package is deployed under. The default is that of the project's folder.
      cann_operator_soc:
        type: str
        description: The full SoC name, such as V(Ascend910B3). The default is read from the host.
      cann_operator_vendor:
        type: str
        description: The vendor name. The default is the project's own.
      cann_operator_build_type:
        type: str
        description: V(Release) or V(Debug). The default is the project's own.
      cann_operator_ops:
        type: list
        elements: str
        default: []
        description: The operators to build from a tree like ops-nn, by folder name.
      cann_operator_experimental:
        type: bool
        default: false
        description: Whether those operators are under C(experimental/).
      cann_operator_jobs:
        type: int
        description: Parallel jobs for a tree like ops-nn. The default is that of its C(build.sh).
      cann_operator_build_args:
        type: list
        elements: str
        default: []
        description: More arguments for C(build.sh), such as C(--cann_3rd_lib_path=/srv/third_party).
      cann_operator_test_cases:
        type: list
        elements: str
        default: []
        description: Case files for C(msopst), on the controller. The files that they name are sent along.
      cann_operator_run_examples:
        type: bool
        description:
          - Whether to test with C(build.sh --run_example).
          - The default is to do so in a tree like ops-nn, unless there are case files.
      cann_operator_device:
        type: int
        default: 0
        description: The NPU that C(msopst) uses.
      cann_operator_deploy:
        type: bool
        default: true
        description: V(false) only builds and tests, for which the prefix need not be writable.
      cann_operator_timeout:
        type: int
        default: 3600
        description: The seconds that one build, case file or example may take.
      cann_operator_output_dir:
        type: str
        description:
          - Where packages and reports go, on the controller.
          - The default is C(npuops.cann/operators) in Ansible's home, C(~/.ansible).
      cann_operator_work_dir:
        type: str
        description:
          - Where the host builds and tests, in a private folder below this one.
          - The default is in C(<cann_root>/.npuops), or in C(~/.cache) if the account cannot write there.
      cann_operator_debug_op:
        type: str
        description: The operator that the C(msdebug) command is for. The default is the first.
      cann_operator_debug_dtype:
        type: str
        description: The data type of that kernel's first input. Commas separate the types of several inputs.
      cann_operator_debug_program:
        type: str
        default: ./main
        description: The command line that calls the operator, for the C(msdebug) and C(msprof) commands.
