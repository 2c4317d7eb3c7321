"""Which prerequisites to install, and which only to warn about."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from .._model.errors import CannError
from .._model.installed import Driver
from .._model.settings import Settings
from . import prerequisites
from .python import Python


@dataclass
class Needs:
    os_packages: list[str] = field(default_factory=list)
    python_modules: list[str] = field(default_factory=list)
    memberships: list[tuple[str, str]] = field(default_factory=list)  # account and group
    warnings: list[str] = field(default_factory=list)


def find_needs(settings: Settings, python: Python, version: str, driver: Driver | None) -> Needs:
    needs, as_root = Needs(), os.geteuid() == 0
    packages = prerequisites.missing_os_packages(python)
    if settings.prerequisites and as_root:
        needs.os_packages = packages
    elif packages:
        needs.warnings.append(f"CANN needs OS packages that are missing. As root, install: {' '.join(packages)}")
    modules = prerequisites.missing_python_modules(python, version)
    if settings.prerequisites and settings.python:
        needs.python_modules = modules
    elif modules:
        hint = "" if settings.python else "Set cann_python to the workload's Python. "
        needs.warnings.append(
            f"{python.path} lacks modules that CANN needs. {hint}"
            f"To add them: {prerequisites.pip_command(python, modules)}"
        )
    if prerequisites.numpy_is_too_new(python, version):
        command = prerequisites.pip_command(python, ["numpy<2"])
        needs.warnings.append(f"CANN {version} needs NumPy 1, and {python.path} has {python.numpy}. Run: {command}")
    if settings.users:
        group = prerequisites.device_group(driver)
        outside = prerequisites.accounts_outside(group, settings.users)
        if group is None:
            needs.warnings.append("The NPU devices have no group of their own here, so cann_toolkit_users join none.")
        elif outside and not as_root:
            raise CannError(f"Only root can add {', '.join(outside)} to {group.gr_name}. Set ansible_become: true.")
        else:
            needs.memberships = [(name, group.gr_name) for name in outside]
    return needs
