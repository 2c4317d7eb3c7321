"""The molecule scenario: root and an ordinary account, in both layouts."""

import os
import re
import subprocess

import pytest

from tests.containers.engine import APT_REPOSITORY
from tests.harness import REPO
from tests.standins import custom_package, release

pytestmark = pytest.mark.containers
HOSTS = ("cann-root-new", "cann-root-old", "cann-account-new", "cann-account-old")
USERS_IMAGE = os.environ.get("CANN_TEST_IMAGE")


@pytest.fixture(scope="module")
def output(podman, tmp_path_factory):
    folder = tmp_path_factory.mktemp("molecule")
    components = ("toolkit", "ops", "nnal")
    release(folder, "8.1.RC1", components=components)
    release(folder, "9.0.0", components=components, payload_bytes={"toolkit": 41 << 20})
    custom_package(folder / "custom_opp_debian.run")
    env = {**podman.env, "CANN_TEST_PACKAGES": str(folder), "CANN_TEST_ACCEPT_EULA": "true", "NO_COLOR": "1"}
    if USERS_IMAGE:  # it is pulled, and its package manager needs its mirror
        env |= {"CANN_TEST_IMAGE": USERS_IMAGE, "CANN_TEST_RUN_ARGS": "--network=host"}
    else:
        podman.image("bare"), podman.image("full")
        env["CANN_TEST_RUN_ARGS"] = APT_REPOSITORY
    done = subprocess.run(
        ["molecule", "test"],
        cwd=REPO,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1500,
    )
    print(done.stdout)
    assert done.returncode == 0
    return done.stdout


def test_every_stage_passes_and_no_container_stays(output, podman):
    for stage in ("check", "converge", "idempotence", "verify"):
        assert re.search(rf"{stage}\] Executed: Successful", output)
    assert not set(HOSTS) & set(podman.containers())


@pytest.mark.parametrize("host", HOSTS)
def test_each_container_is_verified_as_what_it_is(output, host):
    report = output.split(f"The report of {host},")[1].split("```")[1]
    assert ("as root" if "root" in host else "as an ordinary account") in report
    assert f"{host.rpartition('-')[2]} layout, ops for 910b" in report
    for check in ("idempotence", "files", "login", "atc", "kernel compiler", "C++ program", "operators load"):
        assert f"{check:<16} ok" in report


@pytest.mark.skipif(bool(USERS_IMAGE), reason="what that image lacks is not known")
def test_apt_installs_what_the_bare_image_lacks(output, podman):
    assert podman("run", "--rm", podman.image("bare"), "sh", "-c", "command -v g++ || command -v make || true") == ""
    assert "install the OS packages gcc, g++, make, python3-pip" in output


@pytest.mark.usefixtures("output")
@pytest.mark.parametrize("host", ["cann-root-new", "cann-account-new"])
def test_a_large_package_arrives_in_pieces(podman, host):
    writes = [call for call in podman.calls() if f" {host} " in call and "dd of=" in call]
    assert [re.search(r"seek=(\d+)", call)[1] for call in writes[:2]] == ["0", "32"]
