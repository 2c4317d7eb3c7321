"""Fixtures over tests/harness and tests/standins."""

import contextlib
import os

import pytest

from tests.harness import REPO, Controller, Host, why_no_hosts
from tests.standins import release

RELEASES = ("8.1.RC1", "8.3.RC1", "8.5.0", "9.0.0")


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """A folder with the toolkit, 910b ops and NNAL of each of RELEASES. Hosts see it, read-only, at the same path."""
    folder = tmp_path_factory.mktemp("packages")
    folder.chmod(0o755)
    for version in RELEASES:
        release(folder, version, components=("toolkit", "ops", "nnal"))
    return folder


@pytest.fixture(scope="session")
def shared():
    """Reference material that is kept beside the repository, not in it."""
    folder = REPO.parent / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared")
    return folder


def _new_host(packages):
    """Starts a Host; see there for the arguments."""
    if reason := why_no_hosts():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with contextlib.ExitStack() as hosts:
        yield lambda *args, shares=(), **options: hosts.enter_context(
            Host(*args, shares=(packages, *shares), **options)
        )


def _play(packages):
    """A Controller whose defaults keep a play away from Huawei's site and from package managers."""
    with Controller(
        cann_toolkit_accept_eula=True, cann_toolkit_prerequisites=False, cann_toolkit_source=packages
    ) as controller:
        yield controller


new_host = pytest.fixture(_new_host, name="new_host")
play = pytest.fixture(_play, name="play")
# Starting Ansible costs more than a host does, so a module's cases may share one play. Give them one xdist_group.
new_module_host = pytest.fixture(_new_host, name="new_module_host", scope="module")
module_play = pytest.fixture(_play, name="module_play", scope="module")


@pytest.fixture
def host(new_host):
    return new_host()


@pytest.fixture
def facts(play):
    """Returns a host's ansible_facts.cann. Keywords go to `play`; `arguments` go to the module."""

    def gather(host, user="root", arguments=None, **options):
        plays = [{"hosts": "all", "gather_facts": False, "tasks": [{"npuops.cann.cann_facts": arguments or {}}]}]
        return play(host, plays, user=user, **options).results[host.name][-1]["ansible_facts"]["cann"]

    return gather
