"""Throw-away hosts. Each is a folder that serves as a home, reached through Ansible's local connection."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.standins import custom_package, npu_smi_script, release

REPO = Path(__file__).resolve().parents[1]
# Every chip, since on a machine with a real NPU the collection finds that one.
SOCS = {"910b": "ascend910b", "310p": "ascend310p", "A3": "ascend910_93", "910": "ascend910", "310b": "ascend310b"}


class Host(NamedTuple):
    name: str
    group: str
    chip: str
    version: str


class Fleet:
    def __init__(self, folder: Path, hosts: list[Host]) -> None:
        self.folder, self.hosts = folder, hosts
        packages = folder / "packages"
        for version in {host.version for host in hosts}:
            release(packages, version, components=("toolkit",))
            for chip in SOCS:
                release(packages, version, chip=chip, components=("ops",))
        operators = custom_package(packages / "add_custom.run", socs=tuple(SOCS.values()))
        settings = {
            "ansible_connection": "local",
            "cann_toolkit_source": str(packages),
            "cann_toolkit_accept_eula": True,
            "cann_toolkit_prerequisites": False,
            "cann_toolkit_force": True,  # this machine's Python may be newer than the older release allows
            "cann_custom_ops_packages": [{"src": str(operators)}],
            "cann_audit_waive": ["python-modules-missing"],  # the demo installs nothing into this machine's Python
            "cann_report_dir": str(folder / "report"),
        }
        inventory: dict[str, dict[str, dict]] = {"all": {"vars": settings}}
        for host in hosts:
            inventory.setdefault(host.group, {"hosts": {}})["hosts"][host.name] = self._furnish(host)
        (folder / "inventory.json").write_text(json.dumps(inventory, indent=2))

    def home(self, host: Host) -> Path:
        return self.folder / host.name

    def play(self, playbook: str, log_name: str) -> subprocess.CompletedProcess[str]:
        """The whole output is also kept in a log."""
        done = subprocess.run(
            ["ansible-playbook", "-i", self.folder / "inventory.json", playbook],
            cwd=REPO,
            env={**os.environ, "ANSIBLE_CONFIG": str(REPO / "ansible.cfg"), "ANSIBLE_HOME": f"{self.folder}/.ansible"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        (self.folder / log_name).write_text(done.stdout)
        return done

    def new_shell(self, host: Host, command: str) -> subprocess.CompletedProcess[str]:
        """A login shell that inherits nothing of CANN."""
        variables = {"HOME": str(self.home(host)), "TMPDIR": os.environ["TMPDIR"], "PATH": "/usr/bin:/bin"}
        return subprocess.run(
            ["bash", "-lc", command],
            cwd=self.home(host),
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def _furnish(self, host: Host) -> dict[str, str]:
        """Modules start through a script that gives them the host's own home and npu-smi."""
        home = self.home(host)
        (home / "bin").mkdir(parents=True)
        launcher = f'#!/bin/sh\nHOME={home} PATH={home}/bin:$PATH exec {shlex.quote(sys.executable)} "$@"\n'
        for name, text in (("npu-smi", npu_smi_script(host.chip)), ("host-python", launcher)):
            (home / "bin" / name).write_text(text)
            (home / "bin" / name).chmod(0o755)
        return {
            "ansible_python_interpreter": f"{home}/bin/host-python",
            "ansible_remote_tmp": f"{home}/.ansible/tmp",
            "cann_root": f"{home}/Ascend",
            "cann_toolkit_version": host.version,
        }
