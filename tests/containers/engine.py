"""A podman with its own settings and storage, whose containers have no network."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.harness import REPO
from tests.harness.host import PATH

PREPARED = REPO / "build/containers"
COLLECTIONS = f"{REPO}/collections:{PREPARED}/collections"
APT_REPOSITORY = f"--volume={PREPARED}/debs:/srv/debs:ro"

# crun fails on hybrid cgroups, and podman's default limits may exceed the machine's.
_CONTAINERS_CONF = """
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
netns = "none"
log_driver = "k8s-file"
[network]
network_config_dir = "{folder}/networks"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
lock_type = "file"
tmp_dir = "{folder}/tmp"
image_copy_tmp_dir = "{folder}"
"""
_STORAGE_CONF = """
[storage]
driver = "overlay"
graphroot = "{folder}/graph"
runroot = "{folder}/run"
"""


class Engine:
    """Call it with podman's arguments. `env` makes another program use it."""

    def __init__(self, folder):
        self._log = folder / "calls"
        self._imported = set()
        (folder / "containers.conf").write_text(_CONTAINERS_CONF.format(folder=folder))
        (folder / "storage.conf").write_text(_STORAGE_CONF.format(folder=folder))
        self._program = folder / "bin/podman"
        self._program.parent.mkdir()
        self._program.write_text(
            f'#!/bin/sh\necho "$*" >>{shlex.quote(str(self._log))}\nexec {shutil.which("podman", path=PATH)} "$@"\n'
        )
        self._program.chmod(0o755)
        self.env = {
            "PATH": f"{self._program.parent}:{Path(sys.executable).parent}:{PATH}",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
            "ANSIBLE_COLLECTIONS_PATH": COLLECTIONS,
        }

    def __call__(self, *arguments):
        words = [self._program, *map(str, arguments)]
        done = subprocess.run(
            words, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, f"podman {arguments}:\n{done.stdout}{done.stderr}"
        return done.stdout

    def image(self, kind):
        """The name of an image of `prepare`: minimal, bare or full."""
        name = f"localhost/cann-test:{kind}"
        if kind not in self._imported:
            self("import", "--quiet", PREPARED / f"{kind}.tar", name)
            self._imported.add(kind)
        return name

    def printenv(self, *arguments):
        return dict(line.split("=", 1) for line in self("run", "--rm", *arguments, "printenv").splitlines())

    def config(self, image):
        return json.loads(self("image", "inspect", image))[0]["Config"]

    def containers(self):
        return self("ps", "--all", "--format={{.Names}}").split()

    def calls(self):
        return self._log.read_text().splitlines()
