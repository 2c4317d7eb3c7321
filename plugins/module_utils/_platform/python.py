"""Ask the workload's Python about itself."""

from __future__ import annotations

import ast
import contextlib
import glob
import os
import re
import sys
import tempfile
from dataclasses import dataclass, field
from typing import Iterable, Iterator, NamedTuple

from .._base.accounts import Account, account_to_run, acting_as, current_account, expand_home, first_untrusted
from .._base.deletion import delete
from .._base.files import list_folder, nearest_existing
from .._base.process import Finished, find_program, run
from .._base.pure.errors import CannError
from .pure.python_packages import canonical_name
from .pure.releases import PYTHON_MODULES

UNKNOWN_VERSION = "unknown"
UNFINISHED_MARK = ".npuops-unfinished"  # in a virtual environment, while we make it
# Finds modules without importing them: scipy and torch take seconds. Even importing json would show.
_PROBE = """
import importlib.util, sys
def exists(name):
    try:
        return importlib.util.find_spec(name).origin
    except Exception:
        return None
print("\\n" + ascii([sys.version_info[:3], list(filter(exists, sys.argv[1:])), list(filter(None, sys.path))]))
"""
_PROBED_MODULES = ("pip", "ensurepip", "ipykernel", "numpy", "torch", "google.protobuf", *PYTHON_MODULES)


class Distribution(NamedTuple):
    """A package that an installer such as pip has recorded."""

    name: str  # canonical
    version: str
    path: str  # its .dist-info or .egg-info


@dataclass
class Python:
    path: str
    owner: Account  # who may run it
    version: tuple[int, ...] = ()
    modules: tuple[str, ...] = ()
    numpy: str | None = None
    torch: str | None = None
    search_path: tuple[str, ...] = ()
    distributions: dict[str, Distribution] = field(default_factory=dict)
    made_from: Python | None = None  # if set, this one does not exist yet, and cannot be run

    @property
    def series(self) -> str:
        return ".".join(map(str, self.version[:2]))

    def versions(self) -> dict[str, str]:
        return {name: distribution.version for name, distribution in self.distributions.items()}

    def loader_variables(self) -> dict[str, str]:
        """Huawei's guide builds Python with a shared libpython and no run path."""
        home = os.path.dirname(os.path.dirname(os.path.realpath(self.path)))
        private = home != "/usr" and not os.path.isdir(f"{home}/conda-meta")
        return {"LD_LIBRARY_PATH": f"{home}/lib"} if private and glob.glob(f"{home}/lib/libpython3*.so*") else {}

    def run(self, *arguments: str, env: dict[str, str] | None = None, timeout: float = 60) -> Finished:
        env = {**self.loader_variables(), "PYTHONDONTWRITEBYTECODE": "1", **(env or {})}
        return run([self.path, *arguments], env=env, account=self.owner, timeout=timeout)

    @contextlib.contextmanager
    def temporary_folder(self) -> Iterator[str]:
        """Make a folder that belongs to the owner. /tmp is often too small for wheels."""
        with acting_as(self.owner):
            folder = tempfile.mkdtemp(prefix="npuops-", dir="/var/tmp" if os.access("/var/tmp", os.W_OK) else None)
        try:
            yield folder
        finally:
            with acting_as(self.owner):
                delete(folder)


def list_distributions(folders: Iterable[str]) -> Iterator[Distribution]:
    for folder in folders:
        for entry in list_folder(folder):
            match = re.fullmatch(r"(\w[\w.]*)(?:-([^-]+).*)?\.(?:dist|egg)-info", entry)
            if match:
                yield Distribution(canonical_name(match[1]), match[2] or UNKNOWN_VERSION, f"{folder}/{entry}")


def read_distributions(folders: Iterable[str]) -> dict[str, Distribution]:
    """Return the packages by name. Of two with one name, the first folder's counts, as in an import."""
    return {each.name: each for each in reversed(list(list_distributions(folders)))}


def read_python(setting: str | None, variable: str = "cann_python") -> Python:
    path = find_program(_typed_path(setting)) if setting else find_program("python3") or sys.executable
    if not path or not os.path.isabs(path):
        or_make = ", or set cann_python_from to have it made" if variable == "cann_python" else ""
        raise CannError(
            f"{variable} is {setting}, which is no program on this host. Give an interpreter's full path{or_make}."
        )
    python = Python(path, account_to_run(path))
    probe = python.run("-c", _PROBE, *_PROBED_MODULES)
    try:
        version, modules, search_path = ast.literal_eval(probe.output.splitlines()[-1])
    except (ValueError, SyntaxError, IndexError, TypeError):
        raise CannError(f"{path} does not run as Python 3: {probe.error_lines()}\nSet {variable}.") from None
    python.version, python.modules, python.search_path = tuple(version), tuple(modules), tuple(search_path)
    python.distributions = read_distributions(search_path)
    python.numpy, python.torch = (
        python.versions().get(name, UNKNOWN_VERSION) if name in modules else None for name in ("numpy", "torch")
    )
    return python


def _typed_path(setting: str) -> str:
    return expand_home(setting.strip().rstrip("/"))


def _python_to_make(setting: str, base_setting: str) -> Python | None:
    """Describe the virtual environment that `base_setting` would make. Return None if `setting` exists."""
    path = os.path.normpath(_typed_path(setting))
    folder = os.path.dirname(os.path.dirname(path))
    unfinished = os.path.lexists(f"{folder}/{UNFINISHED_MARK}")
    if find_program(path) and not unfinished:
        return None
    base = read_python(base_setting, "cann_python_from")
    if not re.fullmatch(rf"/.+/bin/python(3|{re.escape(base.series)})?", path):
        raise CannError(
            f"cann_python is {setting}, which does not exist, and a virtual environment of Python {base.series} "
            "has no such program. Give a full path that ends in /bin/python."
        )
    if not unfinished and (list_folder(folder) or os.path.isfile(folder)):
        raise CannError(
            f"cann_python is {setting}, which is no program, and {folder} is not empty, so no environment is made "
            "there. Correct cann_python, or move that folder away."
        )
    existing = nearest_existing(folder)
    owner = _maker_in(existing)
    if base.owner.uid not in (0, owner.uid):
        raise CannError(
            f"cann_python_from, {base.path}, is controlled by {base.owner.name}, and {existing} by {owner.name}. "
            f"Put cann_python in a folder of {base.owner.name}, or choose a Python that belongs to root."
        )
    return Python(path, owner, base.version, ("pip",), made_from=base)


def _maker_in(folder: str) -> Account:
    """Name who makes a new environment in a folder: for root, the account that controls the folder."""
    is_roots = os.geteuid() == 0 and not first_untrusted([f"{folder}/{UNFINISHED_MARK}"], may_create=True)
    return current_account() if is_roots else account_to_run(folder)


class Pythons:
    """Asks each interpreter once in a run. The key None is the host's python3.

    While `workload` is missing and there is a `base` to make it from, its answer describes what it will be.
    """

    def __init__(self, workload: str | None = None, base: str | None = None) -> None:
        self._workload, self._base = workload, base
        self._known: dict[str | None, Python] = {}

    def __getitem__(self, setting: str | None) -> Python:
        if setting not in self._known:
            base = self._base if setting == self._workload else None
            to_make = _python_to_make(setting, base) if setting and base else None
            self._known[setting] = to_make or read_python(setting)
        return self._known[setting]

    def forget(self) -> None:
        """Call this after changing a Python."""
        self._known.clear()


def torch_cxx_abi(python: Python) -> int:
    # torch_npu would load CANN, which is not on the path yet.
    code = "import torch; print('\\nabi', int(torch.compiled_with_cxx11_abi()))"
    answer = python.run("-c", code, env={"TORCH_DEVICE_BACKEND_AUTOLOAD": "0"}, timeout=300)
    for abi in (0, 1):
        if f"abi {abi}" in answer.output.splitlines():
            return abi
    raise CannError(
        f"torch in {python.path} does not import, so NNAL's C++ ABI cannot be read: {answer.error_lines()}\n"
        "Fix torch, or set cann_environment_cxx_abi to 0 or 1."
    )
