"""What would stop an installer, found before gigabytes move."""

from __future__ import annotations

import glob
import grp
import os
import re
import stat

from .._model.errors import CannError
from .._model.installed import Driver, is_below
from .._model.releases import accepts_python, python_range
from .accounts import account_of, require_trusted
from .files import ancestors, is_noexec, nearest_existing, read_text
from .prefix import Prefix
from .python import Python, Pythons


def require_sound_prefix(prefix: Prefix) -> None:
    if not re.fullmatch(r"(/[A-Za-z0-9._-]+)+", prefix.root) or "..." in prefix.root:
        raise CannError(
            f"cann_root is {prefix.root!r}, which Huawei's installers refuse. "
            "Use a folder whose real path has only letters, digits, '.', '_', '-' and '/'."
        )
    existing = nearest_existing(prefix.root)
    if not os.path.isdir(existing):
        raise CannError(f"cann_root is {prefix.root}, but {existing} is not a folder. Choose another cann_root.")
    ours = [prefix.named, prefix.state_file, prefix.manifests, prefix.logs, prefix.custom_ops, prefix.env]
    require_trusted(ours, may_create=True)


def require_writable_prefix(prefix: Prefix) -> None:
    existing = nearest_existing(prefix.private)
    if not os.access(existing, os.W_OK):
        raise CannError(
            f"{existing} cannot be written by {account_of(os.geteuid()).name}. "
            "Choose another cann_root, or set ansible_become: true."
        )
    if is_noexec(existing):
        raise CannError(f"{prefix.root} is on a noexec mount, where no library can load. Choose another cann_root.")


def installs_for_all(prefix: Prefix) -> bool:
    """The flag fails in a prefix that others cannot read and enter."""
    return not os.path.isdir(prefix.root) or os.stat(prefix.root).st_mode & 0o005 == 0o005


def require_installable_prefix(prefix: Prefix, driver: Driver | None) -> None:
    if prefix.as_root:
        for folder in ancestors(nearest_existing(prefix.root))[1:]:  # the installers leave / alone, often 555
            mode = stat.S_IMODE(os.stat(folder).st_mode)
            if mode & 0o755 != 0o755:
                raise CannError(
                    f"{folder} has mode {mode:o}. As root, Huawei's installers need mode 755 on cann_root and every "
                    f"folder above it. Choose another cann_root, or run: chmod 755 {folder}"
                )
    elif not installs_for_all(prefix) and driver and driver.group:
        groups = {entry.gr_name for entry in grp.getgrall() if entry.gr_gid in (*os.getgroups(), os.getegid())}
        if driver.group not in groups:
            raise CannError(
                f"{prefix.root} is closed to other accounts, and then Huawei's installers need this one in the "
                f"driver's group {driver.group}. Join that group, or run: chmod 755 {prefix.root}"
            )


def installer_python(workload: Python, pythons: Pythons, version: str | None) -> Python:
    """The workload's Python, unless root would have to trust another account to show it to an installer."""
    borrowed = workload.owner.uid != os.geteuid()
    python = pythons[None] if borrowed else workload
    if python.owner.uid != os.geteuid():
        require_trusted([python.path])
    for candidate in (workload, python):
        if version and not accepts_python(version, candidate.version):
            oldest, newest = python_range(version)
            owner = " that belongs to root" if borrowed and candidate is python else ""
            raise CannError(
                f"CANN {version} needs Python {oldest} to {newest}, and {candidate.path} is {candidate.series}. "
                f"Set cann_python to a Python in that range{owner}."
            )
    return python


def processes_using(folders: list[str]) -> list[str]:
    """Those that have a file from these folders mapped. An ordinary account sees only its own."""
    found = []
    for maps in glob.glob("/proc/[0-9]*/maps") if folders else ():
        text = read_text(maps) or ""
        if any(f" {folder}/" in text for folder in folders):
            process = os.path.dirname(maps)
            found.append(f"{(read_text(f'{process}/comm') or '').strip()} (pid {os.path.basename(process)})")
    return found


def require_unused(version: str, folders: list[str], action: str) -> None:
    users = processes_using(folders)
    if users:
        raise CannError(
            f"CANN {version} is in use by {', '.join(users[:10])}, so it cannot be {action}. "
            "Stop those processes, then run the play again."
        )


def inside_prefix(prefix: Prefix, path: str) -> bool:
    return is_below(os.path.realpath(path), prefix.root)
