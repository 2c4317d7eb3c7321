"""Commands, and the other Pythons and ansible-core versions that the packaging tests need."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import REPO

BIN = Path(sys.executable).parent
# Name: the requirement, and the Pythons that can be its controller.
CORES = {
    "oldest": ("ansible-core>=2.16,<2.17", ("3.11", "3.12", "3.10")),
    "newest": ("ansible-core", ("3.15", "3.14", "3.13")),
}


def run(*words, cwd=None, env=None, timeout=600):
    """Return what a command printed. It must succeed."""
    variables = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"} | (env or {})
    done = subprocess.run(words, cwd=cwd, env=variables, input="", capture_output=True, text=True, timeout=timeout)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@functools.cache
def find_python(*versions):
    """The real path of the first of these versions that is on PATH or under pyenv."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for version in versions:
        name = f"python{version}"
        for path in filter(None, [shutil.which(name), *sorted(pyenv.glob(f"versions/*/bin/{name}"))]):
            # A pyenv shim is on PATH even where it cannot run.
            probe = subprocess.run([path, "-c", "import sys; print(sys.executable)"], capture_output=True, text=True)
            if probe.returncode == 0:
                return Path(probe.stdout.strip()).resolve()
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return give_up(f"no Python {' or '.join(versions)} is on PATH or in {pyenv}/versions")


@functools.cache
def core(name):
    """The bin folder of a virtual environment with one of CORES."""
    requirement, versions = CORES[name]
    folder = REPO / "build/packaging" / name
    if not (folder / "bin/pip").exists():
        run(find_python(*versions), "-m", "venv", "--clear", folder)
    run(folder / "bin/pip", "install", "--quiet", "--no-cache-dir", "--upgrade", requirement)
    return folder / "bin"


def project_files():
    """What a commit of the work tree would hold."""
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPO).split("\0")
    return sorted(name for name in names if name and os.path.lexists(REPO / name))


def copy_project(folder):
    for name in project_files():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPO / name, folder / name, follow_symlinks=False)
    return folder


def build_tarball(source, folder):
    run("ansible-galaxy", "collection", "build", source, "--output-path", folder)
    [tarball] = folder.glob("npuops-cann-*.tar.gz")
    return tarball


def install(source, folder):
    run("ansible-galaxy", "collection", "install", source, "--collections-path", folder, cwd=folder, env=only(folder))
    return folder / "ansible_collections/npuops/cann"


def only(folder):
    """Variables under which Ansible sees no collections but those in a folder."""
    return {"ANSIBLE_COLLECTIONS_PATH": str(folder), "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false"}
