"""Broken hosts. Each state starts from a sound install by hand, and has one cause for each finding."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.doctor.by_hand import LOAD, NEW, OLD, PREFIX, TBE, HandInstall, library_needing
from tests.standins import ARCH, FOREIGN_ARCH, package_name

NEW_HOME, OLD_HOME = f"{PREFIX}/cann-{NEW}", f"{PREFIX}/ascend-toolkit/{OLD}"
WITH_NNAL = {"cann_toolkit_components": ["toolkit", "ops", "nnal"]}
AS_BOB = {"cann_audit_user": "bob"}
NAMED_PYTHON = {"cann_python": "/usr/bin/python3"}


@dataclass
class State:
    build: Callable[[HandInstall], None]
    findings: dict  # id: (severity, part of the evidence). The host may have no other error or warning
    host: dict = field(default_factory=dict)  # arguments of Host
    variables: dict = field(default_factory=dict)  # for the audit
    mend: dict | None = None  # for site.yml, if that mends it. Packages are named as in by_hand.CUSTOM
    delete_lines: bool = False  # its fix also says to delete the start-up lines, which run after the collection's


STATES = {}


def state(findings, **options):
    def register(build):
        STATES[build.__name__] = State(build, findings, **options)

    return register


# The environment does not reach the process


@state({"environment-missing": ("error", NEW_HOME)}, mend={})
def r01_not_on_the_path(host):
    host.install(load=False)


@state(
    {
        "route-without-cann": ("warning", "ssh command"),
        "no-static-environment": ("info", "cann.env"),
        "script-not-portable": ("info", "unbound variable"),
    },
    mend={},
)
def r02_r03_r04_only_huaweis_script_in_bashrc(host):
    host.install(load=False)
    host.append("/root/.bashrc", f". {PREFIX}/cann/set_env.sh")


@state(
    {
        "service-without-cann": ("warning", "/etc/systemd/system/worker.service"),
        "startup-errors": ("warning", "source: not found"),
    }
)
def r03_r04_a_service_and_source_in_dash(host):
    host.install()
    host.write("/opt/worker", library_needing("libascend_dump.so"), mode=0o755)
    host.write("/etc/systemd/system/worker.service", "[Service]\nExecStart=/opt/worker --port 1\n")
    host.write("/etc/systemd/system/web.service", "[Service]\nExecStart=/bin/sleep 1\n")
    host.write("/etc/profile.d/more.sh", f"source {PREFIX}/cann/set_env.sh\n")


@state({"python-path-lost": ("error", "/root/.bashrc:")})
def r05_pythonpath_replaced(host):
    host.install()
    host.append("/root/.bashrc", "export PYTHONPATH=src")


@state(
    {"mixed-releases": ("error", OLD_HOME)},
    mend={"cann_toolkit_version": NEW, "cann_toolkit_force": True},
    delete_lines=True,
)
def r06_two_toolkits(host):
    host.install(OLD)
    host.install(NEW)


# Driver and devices


@state({"driver-missing": ("error", "libascend_hal.so")})
def r07_driver_not_mounted(host):
    host.install()
    host.run(f"rm -r {PREFIX}/driver/lib64")


@state({"stub-library": ("error", "devlib/libascendcl.so")}, mend={}, delete_lines=True)
def r08_stubs_first(host):
    host.install()
    host.export(f"LD_LIBRARY_PATH={NEW_HOME}/{ARCH}-linux/devlib:$LD_LIBRARY_PATH")


@state({"device-denied": ("error", "/dev/davinci0")}, variables=AS_BOB, mend={"cann_toolkit_users": ["bob"]})
def r09_not_in_the_group(host):
    host.install()
    host.run("chmod 660 /dev/davinci0")


@state({"driver-too-old": ("error", f"24.1.rc2 under CANN {NEW}")}, variables={"cann_audit_minimum_driver": "25.3.RC1"})
def r10_below_the_minimum(host):
    host.install()
    host.write(f"{PREFIX}/driver/version.info", "Version=24.1.rc2\nInnerversion=V100R001C13SPC001B233\n")


@state(
    {
        "driver-not-listed": ("warning", "V100R001C13"),
        "python-import-fails": ("warning", "import scipy: ImportError: bad ABI"),
    }
)
def r10_not_listed_and_a_broken_module(host):
    host.install()
    host.write(f"{PREFIX}/driver/version.info", "Version=23.0.rc1\nInnerversion=V100R001C13SPC001B233\n")
    host.module("scipy", "raise ImportError('bad ABI')")


# Missing or mismatched packages


@state(
    {"nnal-missing": ("error", "vllm_ascend")}, variables=NAMED_PYTHON, mend={"cann_toolkit_version": NEW, **WITH_NNAL}
)
def r11_no_nnal(host):
    host.install()
    host.module("vllm_ascend")


@state({"nnal-wrong-abi": ("error", "needs ABI 0")}, mend={}, delete_lines=True)
def r12_wrong_abi(host):
    host.install()
    host.install_nnal()
    host.module("torch", "def compiled_with_cxx11_abi(): return False")


@state({"nnal-other-release": ("error", OLD)}, mend={"cann_toolkit_version": NEW, **WITH_NNAL})
def r13_old_nnal(host):
    host.install()
    host.install_nnal(OLD)


@state({"ops-missing": ("error", "tbe/kernel")}, mend={"cann_toolkit_version": OLD})
def r14_no_kernels(host):
    host.install(OLD, ops=False)


@state(
    {"ops-wrong-chip": ("error", "has ascend910b")},
    host={"chip": "910B"},
    mend={"cann_toolkit_version": OLD, "cann_root": "/opt/Ascend"},
    delete_lines=True,
)
def r15_kernels_of_another_chip(host):
    host.install(OLD)


@state({"ops-install-failed": ("error", "ERR_NO")}, mend={"cann_toolkit_version": OLD})
def r16_kernels_failed(host):
    host.install(OLD, ops=False)
    host.fault("ops", "start", "fail")
    assert host.run(f"{host.packages}/{package_name('ops', OLD)} --quiet --install", check=False).returncode
    host.clear_faults()


@state({}, variables={"cann_audit_group": "job"})
def r17_peer(host):
    host.install()


STATES["r17_other_peer"] = STATES["r17_peer"]


@state(
    {"drift-release": ("error", f"This host has {OLD}")},
    variables={"cann_audit_group": "job"},
    mend={"cann_toolkit_version": NEW, "cann_toolkit_force": True},
    delete_lines=True,
)
def r17_other_release(host):
    host.install(OLD)


@state({"drift-build": ("error", "20260101")}, variables={"cann_audit_group": "job"})
def r17_dated_build(host):
    host.install()
    host.run(f"sed -i s/20250615/20260101/ {NEW_HOME}/compiler/version.info")


@state({"python-modules-missing": ("error", "lacks decorator")}, variables={"cann_python": "/opt/env/bin/python"})
def r18_module_missing(host):
    host.install()
    host.run("python3 -m venv --without-pip /opt/env")
    host.modules(python="/opt/env/bin/python", without="decorator")


@state({"numpy-too-new": ("error", "2.1.0")}, variables=NAMED_PYTHON)
def r19_numpy_2(host):
    host.install(OLD)
    host.module("numpy", "__version__ = '2.1.0'")
    host.write(f"{OLD_HOME}/python/site-packages/tbe/__init__.py", "import numpy\nnumpy.float_\n")


# Running the installer


@state(
    {"installer-no-room": ("warning", "/root"), "toolkit-missing": ("warning", PREFIX)},
    mend={"cann_toolkit_version": NEW},
)
def r01_r20_not_installed_and_a_small_home(host):
    host.mount_tmpfs("/root", size="8m")


@state({"package-wrong-cpu": ("warning", f"is for {FOREIGN_ARCH}")}, mend={"cann_toolkit_version": NEW})
def r21_foreign_package(host):
    host.write(f"/root/{package_name('toolkit', NEW, arch=FOREIGN_ARCH)}", "")


@state({"toolkit-wrong-cpu": ("error", f"is for {FOREIGN_ARCH}")})
def r21_foreign_tree(host):
    host.install()
    host.run(f"mv {NEW_HOME}/{ARCH}-linux {NEW_HOME}/{FOREIGN_ARCH}-linux")


@state({"environment-stale": ("error", f"ascend-toolkit/{NEW}, which does not exist")}, mend={}, delete_lines=True)
def r22_path_of_the_old_layout(host):
    host.install(load=False)
    home = f"{PREFIX}/ascend-toolkit/{NEW}"
    host.export(f"ASCEND_HOME_PATH={home} LD_LIBRARY_PATH={home}/lib64")


# Custom operators


@state({"custom-op-misplaced": ("error", "AddCustom")}, mend={"cann_custom_ops_packages": ["add_a"]})
def r23_installed_into_a_list(host):
    host.install()
    value = f"{host.deploy('mul', '/opt/mindie')}:{host.deploy('sub', '/opt/mindie')}:"
    host.export(f"ASCEND_CUSTOM_OPP_PATH={value}$ASCEND_CUSTOM_OPP_PATH")
    host.deploy("add_a")


@state({"custom-path-link": ("error", "latest/opp")}, mend={}, delete_lines=True)
def r24_through_latest(host):
    host.install(OLD)
    host.export(f"ASCEND_CUSTOM_OPP_PATH={PREFIX}/ascend-toolkit/latest/opp")


@state({"custom-op-not-on-path": ("error", "AddCustom")}, mend={"cann_custom_ops_packages": ["add"]})
def r25_only_its_library_is_on_the_path(host):
    host.install()
    host.export(f"LD_LIBRARY_PATH={host.deploy('add', '/srv/ops')}/op_api/lib:$LD_LIBRARY_PATH")


@state({"custom-op-overwritten": ("error", "kernels of AddCustom")}, mend={"cann_custom_ops_packages": ["add_a"]})
def r26_merged(host):
    host.install()
    host.deploy("add_a")
    host.deploy("div_a")


@state({"custom-op-overwritten": ("warning", "has AddCustom")})
def r26_replaced(host):
    host.install()
    host.put(host.packages / "add.run", "/root/add/build_out/custom_opp_debian.run")
    host.deploy("add")
    host.deploy("div")


@state(
    {
        "custom-op-not-on-path": ("warning", "_cann_ops_custom/vendors/customize (AddCustom)"),
        "custom-op-shadowed": ("warning", "Gelu: "),
    }
)
def r25_r27_inside_a_wheel_and_named_like_a_built_in(host):
    host.install()
    host.deploy("add", f"{host.site_folder()}/some_wheel/_cann_ops_custom")
    host.deploy("gelu")


@state({"custom-op-unreadable": ("error", "config.ini (owner root, mode 640)")}, variables=AS_BOB)
def r28_config_ini(host):
    host.install()
    host.deploy("add")


@state(
    {"cxx-headers-missing": ("error", "'cstdint' file not found"), "nnal-not-loaded": ("warning", f"nnal/atb/{NEW}")},
    mend={},
)
def r11_r29_only_the_toolkit_is_sourced(host):
    host.write(LOAD, "")
    host.install()
    host.install_nnal(load=False)


@state({"cxx-headers-stale": ("error", "/usr/include/c++/1,")})
def r29_headers_of_a_former_compiler(host):
    host.install()
    host.export("CPLUS_INCLUDE_PATH=/usr/include/c++/1")


# What CANN and torch_npu skip in silence. Packages are judged one by one, so they share hosts.


@state(
    {
        "custom-op-renamed": ("error", "has customize_impl"),
        "custom-op-wrong-cpu": ("error", FOREIGN_ARCH),
        "custom-op-wrong-chip": ("error", "ascend310p"),
        "custom-op-wrong-compiler": ("error", "built by 8.5.0"),
        "custom-op-wrong-owner": ("error", "owner bob"),
        "custom-op-does-not-load": ("error", "needs libgone.so"),
        "custom-path-is-list": ("info", "empty entry"),
    }
)
def skipped_packages(host):
    host.install(OLD)
    paths = {name: host.deploy(name, "/srv/ops") for name in ("add", "foreign", "for_310p", "newer", "mul", "sub")}
    host.run(f"mv {paths.pop('add')} /srv/ops/vendors/mine && chown bob {paths['mul']}/op_api/lib/libcust_opapi.so")
    host.write(f"{paths['sub']}/{TBE}/op_tiling/liboptiling.so", library_needing("libgone.so"))
    host.module("torch_npu")
    host.export(f"ASCEND_CUSTOM_OPP_PATH=/srv/ops/vendors/mine:{':'.join(paths.values())}:")


@state(
    {
        "custom-path-skipped": ("error", "srv/x is a relative path"),
        "custom-op-not-on-path": ("error", "first line of"),
    }
)
def skipped_entries(host):
    host.install()
    host.deploy("mul")
    host.run(f"sed -i '1i # our operators' {NEW_HOME}/opp/vendors/config.ini")
    host.deploy("add", "/srv/ops")
    host.export("ASCEND_CUSTOM_OPP_PATH=srv/x:/srv/gone:/srv/ops")


@state(
    {
        "custom-vendor-shared": ("warning", "/srv/one/vendors/customize comes before"),
        "custom-library-hidden": ("info", "/srv/two/"),
        "custom-path-refused-by-msopst": ("info", "bob cannot write"),
        "custom-op-unreadable": ("error", "/srv/three (owner root, mode 700)"),
    },
    variables=AS_BOB,
)
def clashing_packages(host):
    host.install()
    paths = [host.deploy(name, f"/srv/{folder}") for name, folder in (("add", "one"), ("div", "two"), ("mul", "three"))]
    host.run("chmod 700 /srv/three")
    host.write(f"{NEW_HOME}/python/site-packages/bin/msopst", "")
    host.export(f"ASCEND_CUSTOM_OPP_PATH={':'.join(paths)} LD_LIBRARY_PATH={paths[0]}/op_api/lib:$LD_LIBRARY_PATH")


# Others


@state({"release-damaged": ("error", "libascendcl.so")}, mend={"cann_toolkit_version": NEW})
def emptied_library(host):
    host.install()
    host.write(f"{NEW_HOME}/lib64/libascendcl.so", "")


@state({"toolkit-unreadable": ("error", f"{NEW_HOME} (owner root, mode 750)")}, variables={"ansible_user": "bob"})
def closed_toolkit(host):
    host.install()
    host.run(f"chmod 750 {NEW_HOME}")


@state({"environment-incomplete": ("error", "Only by: login, terminal")})
def library_path_replaced(host):
    host.install()
    host.append("/root/.bashrc", "export LD_LIBRARY_PATH=/opt/lib")


@state(
    {
        "driver-not-on-path": ("error", "libascendcl.so needs it"),
        "library-does-not-load": ("error", "/opt/lib/libhccl.so needs libgone.so"),
        "ops-other-release": ("error", "8.0.0"),
    }
)
def libraries_that_do_not_load(host):
    host.install(OLD, driver_folders=False)
    host.write(f"{OLD_HOME}/lib64/libascendcl.so", library_needing("libascend_hal.so"))
    host.write("/opt/lib/libhccl.so", library_needing("libgone.so"))
    host.export("LD_LIBRARY_PATH=/opt/lib:$LD_LIBRARY_PATH")
    host.run(f"sed -i s/={OLD}/=8.0.0/ {OLD_HOME}/opp_kernel/version.info")


@state(
    {"not-examined": ("warning", "login: the start-up files did not end")},
    variables={"cann_audit_timeout": 5, **NAMED_PYTHON},
)
def start_up_file_and_import_hang(host):
    host.install()
    host.append("/root/.bashrc", "sleep 600")
    host.module("sympy", "import time; time.sleep(600)")


# Healthy, by users' reports


@state({"no-npu": ("info", "no driver")}, host={"chip": None}, variables=AS_BOB)
def login_node_with_the_stub_that_huaweis_script_adds(host):
    host.install()


@state({}, variables=AS_BOB, host={"family": "rhel"})
def repeated_entries_links_and_empty_vendors(host):
    host.install(OLD)
    host.install_nnal(OLD)
    host.append("/home/bob/.bashrc", f"echo Welcome; . {PREFIX}/ascend-toolkit/set_env.sh")
    host.run(f"mkdir -p {OLD_HOME}/opp/vendors")


@state({"environment-missing": ("warning", "conda environment")}, variables=AS_BOB)
def conda_environment_that_is_not_active(host):
    conda = "/home/bob/miniconda3/envs/npu"
    host.run(f"mkdir -p {conda}/conda-meta", user="bob")
    for part in ("toolkit", "ops"):
        installer = f"{host.packages}/{package_name(part, NEW)}"
        host.run(f"{installer} --quiet --install --install-for-all --install-path={conda}/Ascend", user="bob")
    host.run("rm -r Ascend", user="bob")


@state({}, variables={"ansible_user": "bob", "ansible_python_interpreter": "/opt/docker-exec"})
def container_with_only_the_images_env(host):
    host.install()
    host.run(f"mv {LOAD} /opt/image-env && touch {LOAD} /.dockerenv")
    enter = f'#!/bin/bash\n. /opt/image-env; unset SSH_CONNECTION; exec {host.python} "$@"\n'
    host.write("/opt/docker-exec", enter, mode=0o755)
