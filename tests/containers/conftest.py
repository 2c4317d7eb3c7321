import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.containers.engine import PREPARED, Engine
from tests.standins import custom_package


@pytest.fixture(scope="session")
def prepared():
    if os.geteuid() or not (PREPARED / "stamp").exists():
        pytest.fail("these tests need root and their images: run make test-containers")
    return PREPARED


@pytest.fixture(scope="session")
def podman(prepared):
    # Directly under the temporary folder, since podman limits the length of its paths.
    folder = Path(tempfile.mkdtemp(prefix="cann-podman-"))
    # In memory: podman syncs the disk at each step, which takes most of its time.
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4g,mode=700", "tmpfs", folder], check=True)
    try:
        engine = Engine(folder)
        yield engine
        engine("rm", "--all", "--force", "--time=0")
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
        folder.rmdir()


@pytest.fixture(scope="session")
def settings(tmp_path_factory):
    """The variables of an image."""
    return {
        "cann_toolkit_version": "9.0.0",
        "cann_toolkit_chip": "910b",
        "cann_custom_ops_packages": [custom_package(tmp_path_factory.mktemp("custom") / "add.run")],
    }


@pytest.fixture
def converge_a_copy(podman, play, settings, tmp_path):
    """Starts a container of an image, and returns the run of site.yml on it."""

    def converge(image):
        name = podman("run", "--detach", "--entrypoint=sleep", image, "600").strip()
        inventory = tmp_path / "container.json"
        inventory.write_text(json.dumps({"all": {"hosts": {name: {"ansible_connection": "containers.podman.podman"}}}}))
        try:
            run = play([], args=("-i", inventory), env=podman.env, cann_toolkit_prerequisites=True, **settings)
        finally:
            podman("rm", "--force", "--time=0", name)
        assert list(run.stats) == [name]
        return run

    return converge
