"""Fill a folder with all that site.yml needs for one set of variables."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Callable
from typing import Any

from ansible.release import __version__ as ansible_version
from ansible.utils.display import Display

from ...module_utils._artifacts.pure.names import WHEELS_FOLDER
from ...module_utils._base.deletion import delete
from ...module_utils._base.files import read_text, write_text
from ...module_utils._base.pure.errors import CannError
from ...module_utils._base.pure.text import format_size
from ...module_utils._driver.pure import packages as driver
from ...module_utils._toolkit.prerequisites import PROGRAMS
from ...module_utils._toolkit.pure.settings import read_toolkit_settings
from ...module_utils._torch.pure.requirements import BundleRequirements, bundle_requirements
from .._remote import Remote
from .collection import add_collection
from .folder import Folder
from .packages import Packages
from .settings import BundleSettings
from .wheels import Target, Wheels

CONTROLLER_FOLDER = "controller"
OS_PACKAGES_FILE = "os-packages.txt"
_ANSIBLE = ([f"ansible-core=={ansible_version}"], ["ansible-core>=2.16"])
_OLDEST_CONTROLLER_PYTHON = (3, 10)


def fill(
    remote: Remote, path: str, bundle: BundleSettings, variables: dict[str, Any], find: Callable[[str], str]
) -> dict[str, Any]:
    """Return the task's result. In check mode only say what would be fetched."""
    folder, wanted_wheels = Folder(path), _wanted_wheels(bundle, variables)
    packages = Packages(remote, folder, bundle, variables, find)
    sizes, warnings = packages.sizes(), packages.warnings
    if not read_toolkit_settings(variables).versions:
        warnings.append("cann_toolkit_version is not set, so the bundle has no release. Was the inventory given?")
    if variables["cann_torch_version"] and not bundle.pythons:
        warnings.append("cann_bundle_pythons is empty, so the bundle has no wheels, and torch will need an index.")
    if remote.action._task.check_mode:
        lines = [f"{format_size(size):>10}  {address}" for address, size in sizes.items()]
        lines.append(f"{format_size(sum(sizes.values())):>10}  in all, without wheels")
        lines += [f"wheels for {target}: {' '.join(each.attempts[0])}" for target, each in wanted_wheels]
        _show(remote, lines)
        return {"changed": bool(sizes), "folder": path, "sizes": sizes, "notices": warnings}
    os.makedirs(folder.unfinished, exist_ok=True)
    packages.fetch()
    _list_os_packages(folder, variables)
    add_collection(folder, CONTROLLER_FOLDER)
    wheels = Wheels(remote, folder, variables)
    for target, each in wanted_wheels:
        wheels.fetch(WHEELS_FOLDER, target, each.attempts, each.cpu_builds)
    wheels.fetch(CONTROLLER_FOLDER, None, _ANSIBLE, any_will_do=True)
    for target in dict.fromkeys(target for target, _each in wanted_wheels):
        if target.python >= _OLDEST_CONTROLLER_PYTHON:  # one of the hosts may be the site's controller
            wheels.fetch(CONTROLLER_FOLDER, target, _ANSIBLE, any_will_do=True)
    folder.forget_missing()
    delete(folder.unfinished)
    _show(remote, [f"{name}: {verdict}" for name, verdict in packages.signatures.items()])
    result = {"changed": bool(folder.added), "folder": path, "sizes": sizes, "added": folder.added}
    return {**result, "signatures": packages.signatures, "notices": warnings}


def _show(remote: Remote, lines: list[str]) -> None:
    if lines and not remote.action._task.no_log:
        Display().display("\n".join(lines))


def _wanted_wheels(bundle: BundleSettings, variables: dict[str, Any]) -> list[tuple[Target, BundleRequirements]]:
    """Also for the kept releases, if they can have torch: a switch to one of them moves torch_npu."""
    toolkit, wanted = read_toolkit_settings(variables), []
    if bundle.pythons and not toolkit.version:
        raise CannError(
            "cann_bundle_pythons is set, and cann_toolkit_version is not. The wheels depend on the release."
        )
    for release, python, arch in itertools.product(toolkit.versions, bundle.pythons, bundle.archs):
        try:
            wanted.append((Target(python, arch, bundle.glibc), bundle_requirements(variables, release, python, arch)))
        except CannError:
            if release == toolkit.version:
                raise
    return wanted


def _list_os_packages(folder: Folder, variables: dict[str, Any]) -> None:
    programs = {**PROGRAMS, "pip3": ("python3-pip", "python3-pip")}
    if variables["cann_driver_version"]:
        programs |= driver.PROGRAMS
        programs["headers"] = (
            driver.headers_package("$(uname -r)", "apt"),
            driver.headers_package("$(uname -r)", "dnf"),
        )
    if variables["cann_python_from"]:
        programs["venv"] = ("python3-venv", "python3")
    if variables["cann_delivery"].strip().lower() == "swarm":
        programs["aria2c"] = ("aria2", "aria2")
    path, lines = f"{folder.path}/{OS_PACKAGES_FILE}", []
    before = read_text(path) or ""
    for column, command in enumerate(("apt-get install ", "dnf install ")):
        listed = next((line[len(command) :] for line in before.splitlines() if line.startswith(command)), "")
        # Other hosts of the inventory may have needed more.
        names = set(re.findall(r"\S+(?: -r\))?", listed))
        lines.append(command + " ".join(sorted(names | {each[column] for each in programs.values()})) + "\n")
    if "".join(lines) != before or not folder.holds(OS_PACKAGES_FILE):
        write_text(path, "".join(lines))
        folder.list(OS_PACKAGES_FILE)
