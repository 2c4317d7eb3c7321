"""Have pip download wheels into a bundle, for a Python and a CPU that need not be this machine's."""

from __future__ import annotations

import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...module_utils._base.deletion import delete
from ...module_utils._base.files import list_folder
from ...module_utils._base.process import Finished, network_variables, run
from ...module_utils._base.pure.errors import CannError
from ...module_utils._platform.pure.python_packages import pip_error
from ...module_utils._torch.pure.requirements import FROM_TORCH_INDEX
from .._remote import Remote
from .._transfer.downloads import read_network
from .folder import Folder
from .settings import OLDEST_GLIBC

PIP_SECONDS = 4 * 3600
# Given --platform and --python-version, pip still judges a dependency's conditions by the machine that it runs on.
_PIP_AS_ON_TARGET = """
import json, runpy, sys
from pip._vendor.packaging import markers
target, evaluate = json.loads(sys.argv.pop(1)), markers.Marker.evaluate
def on_target(marker, environment=None, *rest, **named):
    return evaluate(marker, {**(environment or {}), **target}, *rest, **named)
markers.Marker.evaluate = on_target
runpy.run_module("pip", run_name="__main__")
"""


class Target(NamedTuple):
    python: tuple[int, int]
    arch: str
    glibc: int

    def __str__(self) -> str:
        return f"Python {self.series} on {self.arch}"

    @property
    def series(self) -> str:
        return ".".join(map(str, self.python))

    def options(self) -> list[str]:
        tags = [f"manylinux_2_{minor}" for minor in range(self.glibc, OLDEST_GLIBC - 1, -1)]
        platforms = [f"--platform={tag}_{self.arch}" for tag in (*tags, "manylinux2014", "linux")]
        return [*platforms, f"--python-version={self.series}", "--implementation=cp"]

    def markers(self) -> dict[str, str]:
        system = {
            "os_name": "posix",
            "sys_platform": "linux",
            "platform_system": "Linux",
            "platform_machine": self.arch,
        }
        return {**system, "python_version": self.series, "python_full_version": f"{self.series}.0"}


class Wheels:
    def __init__(self, remote: Remote, folder: Folder, variables: dict[str, Any]) -> None:
        self._remote, self._folder, self._network = remote, folder, read_network(variables)
        self._index, self._torch_index = (
            (variables[name] or "").strip() for name in ("cann_torch_pypi_url", "cann_torch_index_url")
        )

    def fetch(
        self,
        subfolder: str,
        target: Target | None,
        attempts: Sequence[Sequence[str]],
        cpu_builds: Sequence[str] = (),
        *,
        any_will_do: bool = False,
    ) -> None:
        """Fetch the first of the `attempts` that has a solution. With no `target`, fetch for this machine.

        No index is asked if the folder satisfies the first attempt already, or with `any_will_do` any of them.
        """
        if not importlib.util.find_spec("pip"):
            raise CannError(f"A bundle's wheels need pip. Run `{sys.executable} -m ensurepip`.")
        folder, have, fresh = self._folder, f"{self._folder.path}/{subfolder}", f"{self._folder.unfinished}/wheels"
        for name in [f"{subfolder}/{name}" for name in list_folder(have) if name.endswith(".whl")]:
            if name not in folder.sums:  # the user's own
                folder.list(name)
            elif not folder.holds(name):
                folder.clear(name)
        local = ["--find-links", have] if os.path.isdir(have) else []
        enough = attempts if any_will_do else attempts[:1]
        # With the folder as its destination, pip copies nothing that it finds there.
        if local and any(not self._pip(target, have, ["--no-index", *local, *each], None).rc for each in enough):
            return
        self._remote.say(f"wheels for {target or 'this machine'} into {subfolder}/")
        delete(fresh)
        os.makedirs(fresh)
        if cpu_builds:
            self._download(target, fresh, [["--no-deps", *local, *cpu_builds]], self._torch_index)
        self._download(target, fresh, [["--find-links", fresh, *local, *each] for each in attempts], self._index)
        for name in list_folder(fresh) if cpu_builds else ():
            package, version = name.split("-")[:2]
            if package in FROM_TORCH_INDEX[1:] and "+cpu" not in version and not os.path.exists(f"{have}/{name}"):
                delete(f"{fresh}/{name}")
                self._download(target, fresh, [["--no-deps", f"{package}=={version}"]], self._torch_index)
        for name in list_folder(fresh):
            if not os.path.exists(f"{have}/{name}"):
                folder.put(f"{subfolder}/{name}", f"{fresh}/{name}")

    def _download(self, target: Target | None, folder: str, attempts: list[list[str]], index: str) -> None:
        for arguments in attempts:
            finished = self._pip(target, folder, arguments, index)
            if not finished.rc:
                return
        urls = filter(None, (self._index, self._torch_index, self._network["proxy"]))
        raise CannError(
            f"pip could not fetch the wheels for {target or 'this machine'}:\n"
            f"{finished.stopped or pip_error(finished.output, urls)}\n"
            "Check cann_torch_pypi_url, cann_torch_index_url and cann_bundle_glibc."
        )

    def _pip(self, target: Target | None, folder: str, arguments: list[str], index: str | None) -> Finished:
        """URLs go through the environment of this one process, since anyone can read its arguments."""
        given = {"PIP_INDEX_URL": index, "PIP_PROXY": self._network["proxy"], "PIP_CERT": self._network["ca_path"]}
        env = {**network_variables(), "HOME": os.path.expanduser("~"), **{k: v for k, v in given.items() if v}}
        if index is None:  # the user's settings may name other folders, which the hosts will not have
            env = {"PIP_CONFIG_FILE": os.devnull}
        pip = [sys.executable, "-c", _PIP_AS_ON_TARGET, json.dumps(target.markers() if target else {})]
        options = ["--disable-pip-version-check", "--no-input", "--only-binary=:all:", "--dest", folder]
        argv = [*pip, "download", *options, *(target.options() if target else ()), *arguments]
        return run(argv, env=env, timeout=PIP_SECONDS)
