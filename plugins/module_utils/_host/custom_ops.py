"""Deploy one operator package into a folder of its own."""

from __future__ import annotations

import json
import os
import stat

from .._model.payload import installed_files
from .._model.state import Deployment
from .accounts import others_can_write
from .files import read_text, remove, remove_if_empty, walk, write_text
from .installer import Installer
from .prefix import Prefix
from .python import Python
from .staging import Checked

FORMAT = 1


def deploy(
    prefix: Prefix, installer: Installer, deployment: Deployment, package: Checked, python: Python, set_env: str | None
) -> None:
    """The folder gets its name only when it is whole."""
    final, fresh, replaced = (f"{prefix.custom_ops}/{name}" for name in (deployment.folder, ".new", ".old"))
    vendor = f"{fresh}/vendors/{deployment.package.vendor}"
    label = f"custom-{deployment.name}"
    os.makedirs(prefix.custom_ops, exist_ok=True)
    remove(fresh)
    try:
        os.mkdir(fresh)
        # The newest installers load their libraries first, for which they need the toolkit's.
        installer.run(package, [f"--install-path={fresh}"], label, python, set_env=set_env, private_home=True)
        _open_to_all(fresh)
        files = installed_files(package.inspection.sizes)
        wrong = [name for name, size in files.items() if _size(f"{vendor}/{name}") != size]
        if wrong or not files:
            problems = [f"{name} is missing or cut short" for name in wrong] or ["it holds no operator files"]
            raise installer.incomplete_error(package.source.name, label, problems)
        own_script = read_text(f"{vendor}/bin/set_env.bash")
        if own_script:
            write_text(f"{vendor}/bin/set_env.bash", own_script.replace(fresh, final), 0o755)
        write_text(_manifest_path(prefix, deployment.folder), json.dumps({"format": FORMAT, "files": files}))
        remove(replaced)
        if os.path.lexists(final):
            os.rename(final, replaced)
        os.rename(fresh, final)
    finally:
        remove(fresh)
        remove_if_empty(prefix.custom_ops)
    remove(replaced)


def is_intact(prefix: Prefix, deployment: Deployment) -> bool:
    """Every file has its size, and everything can be read by all and written by no other account."""
    vendor = deployment.path(prefix.root)
    try:
        files = json.loads(read_text(_manifest_path(prefix, deployment.folder)) or "")["files"]
        folders = {vendor, os.path.dirname(vendor), f"{prefix.custom_ops}/{deployment.folder}"}
        for name, size in files.items():
            info = os.stat(f"{vendor}/{name}")
            if info.st_size != size or not _is_shared(prefix, info, 0o444):
                return False
            while "/" in name:
                name = os.path.dirname(name)
                folders.add(f"{vendor}/{name}")
        return all(_is_shared(prefix, os.stat(folder), 0o555) for folder in folders)
    except (OSError, ValueError):
        return False


def remove_folder(prefix: Prefix, folder: str) -> None:
    remove(f"{prefix.custom_ops}/{folder}")
    remove(_manifest_path(prefix, folder))


def _manifest_path(prefix: Prefix, folder: str) -> str:
    return f"{prefix.manifests}/custom-{folder}.json"


def _is_shared(prefix: Prefix, info: os.stat_result, bits: int) -> bool:
    return info.st_mode & bits == bits and not (prefix.as_root and others_can_write(info))


def _size(path: str) -> int | None:
    return os.path.getsize(path) if os.path.isfile(path) else None


def _open_to_all(folder: str) -> None:
    """Installers leave 700, 750 or 555, by generation and umask."""
    os.chmod(folder, 0o755)
    for entry in walk(folder):
        info = entry.stat(follow_symlinks=False)
        if not stat.S_ISLNK(info.st_mode):
            os.chmod(entry.path, 0o755 if stat.S_ISDIR(info.st_mode) or info.st_mode & 0o111 else 0o644)
