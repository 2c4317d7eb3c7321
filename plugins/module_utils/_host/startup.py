"""Edits to start-up files and to a Jupyter kernel spec.

This file is also the body of `cann-restore`, which runs with no Ansible: it imports only the standard library.
"""

from __future__ import annotations

import json
import os
import re
import shutil
from typing import Any

BEGIN, END = "# BEGIN npuops.cann\n", "# END npuops.cann\n"
FILE_MARK = "@FILE@"  # stands for the start-up file's name in a block
ACCOUNT_FILES = (".bashrc", ".bash_profile", ".bash_login", ".profile", ".zshenv")
_BLOCK = re.compile(r"^# BEGIN npuops\.cann\r?\n(?:(?!# BEGIN npuops).*\n)*?# END npuops\.cann\r?(?:\n|\Z)", re.M)
_KERNEL_NOTE = "npuops_cann"


def block_in(text: str) -> str:
    return "".join(_BLOCK.findall(text))


def with_block(text: str, block: str | None) -> str:
    """First in the file, since Debian's return early when they are not interactive."""
    return (f"{BEGIN}{block}{END}" if block else "") + _BLOCK.sub("", text)


def account_blocks(home: str, plain: str, wrapping: str) -> dict[str, str]:
    """bash reads only the first login file that exists, so creating one would hide the others."""
    names = [name for name in ACCOUNT_FILES if os.path.exists(f"{home}/{name}")]
    names += [".bashrc"] + ([] if ".bash_profile" in names or ".bash_login" in names else [".profile"])
    names += [".zshenv"] if shutil.which("zsh", path="/usr/local/bin:/usr/bin:/bin") else []
    return {f"{home}/{name}": plain if name == ".zshenv" else wrapping.replace(FILE_MARK, name) for name in names}


def with_kernel(text: str | None, launcher: list[str]) -> str:
    """Only `argv` changes in a spec that exists: users keep proxies and paths in its `env`."""
    new = {"display_name": "Python (CANN)", "language": "python"}
    spec: dict[str, Any] = json.loads(text) if text else new
    note = spec.setdefault("metadata", {}).setdefault(_KERNEL_NOTE, {"original_argv": spec.get("argv")})
    original = note["original_argv"] or []
    arguments = original[original.index("-m") :] if "-m" in original else []
    spec["argv"] = launcher + (arguments or ["-m", "ipykernel_launcher", "-f", "{connection_file}"])
    return text if text and json.loads(text) == spec else _dump(spec)


def without_kernel(text: str) -> str | None:
    """None if the spec was ours alone."""
    spec = json.loads(text)
    note = spec.get("metadata", {}).pop(_KERNEL_NOTE, None)
    if note is None:
        return text
    spec["argv"] = note["original_argv"]
    return _dump(spec) if spec["argv"] else None


def _dump(spec: dict[str, Any]) -> str:
    return json.dumps(spec, indent=1, ensure_ascii=False) + "\n"


def restore(hooks: dict[str, Any]) -> None:
    """Put back what a notebook loses at a restart: everything outside its volume."""
    for path, block in account_blocks(hooks["home"], hooks["plain"], hooks["wrapping"]).items():
        _replace(path, with_block(_read(path), block))
    if hooks["kernel"]:
        _replace(hooks["kernel"], with_kernel(_read(hooks["kernel"]), hooks["launcher"]))
    if not _read(hooks["record_path"]):
        _replace(hooks["record_path"], hooks["record"])
    print(f"CANN {hooks['version']} is set up for new shells. For this one: . {hooks['script']}")


def _read(path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
        return file.read()


def _replace(path: str, text: str) -> None:
    path = os.path.realpath(path)
    if _read(path) != text:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(f"{path}.npuops-new", "w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            file.write(text)
        if os.path.exists(path):
            shutil.copymode(path, file.name)
        os.replace(file.name, path)
