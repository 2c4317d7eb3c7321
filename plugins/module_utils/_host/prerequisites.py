"""OS packages, Python modules and the NPU devices' group."""

from __future__ import annotations

import grp
import os
import pwd
import shlex

from .._model.errors import CannError
from .._model.installed import Driver
from .._model.releases import python_requirements, series_of
from .files import read_record
from .hardware import npu_devices
from .process import find_program, network_variables, run
from .python import Python

# Program to its package on Debian and on RPM systems.
_PROGRAMS = {
    "gcc": ("gcc", "gcc"),
    "g++": ("g++", "gcc-c++"),
    "make": ("make", "make"),
    "tar": ("tar", "tar"),
    "gzip": ("gzip", "gzip"),
    "find": ("findutils", "findutils"),
    "awk": ("mawk", "gawk"),
    "flock": ("util-linux", "util-linux"),
}
_TIMEOUT_SECONDS = 1800


def package_manager() -> str | None:
    """By what is installed: HCE has no ID_LIKE, and RPM-based UOS passes for Debian."""
    debian = read_record("/etc/os-release").get("id") in ("debian", "ubuntu")
    managers = ("apt-get", "dnf", "yum") if debian else ("dnf", "yum", "apt-get", "zypper")
    return next(filter(find_program, managers), None)


def missing_os_packages(python: Python) -> list[str]:
    column = 0 if package_manager() == "apt-get" else 1
    missing = [packages[column] for program, packages in _PROGRAMS.items() if not find_program(program)]
    is_system_python = os.path.dirname(python.path) in ("/usr/bin", "/bin")
    return missing + (["python3-pip"] if is_system_python and "pip" not in python.modules else [])


def install_os_packages(packages: list[str]) -> None:
    manager = package_manager()
    if manager is None:
        raise CannError(
            f"CANN needs {', '.join(packages)}, and this host has no apt-get, dnf, yum or zypper. "
            "Install them, or set cann_toolkit_prerequisites: false."
        )
    env = {**network_variables(), "DEBIAN_FRONTEND": "noninteractive"}
    command = [manager, "install", "-y", *packages]
    if manager == "apt-get":
        run([manager, "update"], env=env, timeout=_TIMEOUT_SECONDS)  # one dead mirror need not stop the install
        command += ["--no-install-recommends", "-o", "DPkg::Lock::Timeout=300"]
    finished = run(command, env=env, timeout=_TIMEOUT_SECONDS)
    if finished.rc:
        raise CannError(
            f"{manager} could not install {', '.join(packages)}:\n{finished.error_lines()}\n"
            "Mend its mirrors, or install them by hand and set cann_toolkit_prerequisites: false."
        )


def missing_python_modules(python: Python, version: str) -> list[str]:
    requirements = python_requirements(version, python.version)
    return [requirement for module, requirement in requirements.items() if module not in python.modules]


def pip_command(python: Python, requirements: list[str]) -> str:
    return " ".join(map(shlex.quote, [python.path, "-m", "pip", "install", *requirements]))


def numpy_is_too_new(python: Python, version: str) -> bool:
    capped = "<" in series_of(version).numpy and python.version < (3, 13)
    return capped and (python.numpy or "").startswith("2.")


def install_python_modules(python: Python, requirements: list[str]) -> None:
    # scipy would otherwise move the workload to another NumPy.
    keep_numpy = [f"numpy=={python.numpy}"] if python.numpy and python.numpy[0].isdigit() else []
    arguments = ("-m", "pip", "install", "--no-input", "--disable-pip-version-check", *requirements, *keep_numpy)
    finished = python.run(*arguments, env=network_variables(), timeout=_TIMEOUT_SECONDS)
    if finished.rc:
        raise CannError(
            f"pip could not install CANN's Python prerequisites into {python.path}:\n{finished.error_lines()}\n"
            f"Set cann_python to a virtual or conda environment, or run by hand: {pip_command(python, requirements)}"
        )


def device_group(driver: Driver | None) -> grp.struct_group | None:
    """Never root's group: devices that belong to it are not reached by joining it."""
    groups = [group for group in grp.getgrall() if group.gr_gid]
    gids = [os.stat(device).st_gid for device in npu_devices()]
    if gids:
        return next((group for group in groups if group.gr_gid in gids), None)
    return next((group for group in groups if group.gr_name == ((driver and driver.group) or "HwHiAiUser")), None)


def accounts_outside(group: grp.struct_group | None, names: list[str]) -> list[str]:
    outside = []
    for name in names:
        try:
            primary = pwd.getpwnam(name).pw_gid
        except KeyError:
            raise CannError(f"cann_toolkit_users lists {name!r}, which is no account here. Create it first.") from None
        if group is None or group.gr_gid not in os.getgrouplist(name, primary):
            outside.append(name)
    return outside


def join_group(name: str, group: str) -> None:
    finished = run(["usermod", "--append", "--groups", group, "--", name])
    if finished.rc:
        raise CannError(f"{name} could not join the group {group}: {finished.error_lines()}")
