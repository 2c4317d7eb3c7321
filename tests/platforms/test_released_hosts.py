"""Hosts and snapshots that the first published version made, under today's code."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest

from tests.harness import REPO, Controller
from tests.playbooks.support import ROOT, SCRIPT, call_operator, home_of, open_folder, working_release
from tests.standins import custom_package

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("released-hosts")]
RELEASED = "839a191"
# Each host has an earlier release to go back to, and a live one.
KINDS = {
    "root-new": SimpleNamespace(user="root", root=ROOT, earlier="8.5.0", live="9.0.0"),
    "root-old": SimpleNamespace(user="root", root=ROOT, earlier="8.1.RC1", live="8.3.RC1"),
    "bob-new": SimpleNamespace(user="bob", root="/home/bob/Ascend", earlier="8.5.0", live="9.0.0"),
    "bob-old": SimpleNamespace(user="bob", root="/home/bob/Ascend", earlier="8.1.RC1", live="8.3.RC1"),
}
START_UP_FILES = ["/etc/profile.d", "/etc/bash.bashrc", "/etc/zsh", "/home/bob/.bashrc", "/home/bob/.profile"]


def declaring(which):
    return {
        name: {"ansible_user": kind.user, "cann_toolkit_version": getattr(kind, which)} for name, kind in KINDS.items()
    }


def home(host, which):
    kind = KINDS[host.name]
    return home_of(getattr(kind, which), kind.root)


def assert_works(hosts, which):
    for host in hosts:
        assert working_release(host) == home(host, which)
        assert call_operator(host) == 42
        host.login(["python3", "-c", "import ctypes; ctypes.CDLL('libatb.so')"], "bob")


def assert_nothing_kept_aside(hosts):
    found = {host.name: host.run("find /usr/local /home -path '*/kept-from-*' ! -type d").stdout for host in hosts}
    assert found == dict.fromkeys(found, "")


@pytest.fixture(scope="module")
def released_play(module_play, packages, tmp_path_factory):
    archive = subprocess.run(["git", "-c", "safe.directory=*", "-C", REPO, "archive", RELEASED], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {RELEASED}")
    source = open_folder(tmp_path_factory, "source")
    shutil.copytree(packages, source, dirs_exist_ok=True)
    module_play.defaults.update(
        cann_toolkit_source=source,
        cann_toolkit_components=["toolkit", "ops", "nnal"],
        cann_custom_ops_packages=[custom_package(tmp_path_factory.mktemp("operators") / "add.run")],
    )
    with Controller(**module_play.defaults) as play:
        play.repo = tmp_path_factory.mktemp("released")
        subprocess.run(["tar", "-x", "-C", play.repo], input=archive.stdout, check=True)
        yield play


@pytest.fixture
def provision(new_host, released_play):
    def provision(*names):
        hosts = [new_host(name) for name in names]
        released_play(hosts, host_vars=declaring("earlier"))
        released_play(hosts, host_vars=declaring("live"))
        return hosts

    return provision


def test_converging_rollback_and_removal_need_no_installer(provision, module_play):
    hosts = provision(*KINDS)
    calls = [host.installer_calls() for host in hosts]
    module_play(hosts, host_vars=declaring("live"))
    assert_works(hosts, "live")
    assert module_play(hosts, host_vars=declaring("live")).changed == 0
    module_play(hosts, host_vars=declaring("earlier"))
    assert [host.installer_calls() for host in hosts] == calls

    module_play(hosts, host_vars=declaring("live"), cann_toolkit_state="absent")
    assert not any(host.exists(home(host, "live")) for host in hosts)
    assert_works(hosts, "earlier")
    assert_nothing_kept_aside(hosts)


def test_a_purge_as_the_first_run_leaves_nothing(provision, new_host, module_play):
    hosts, untouched = provision(*KINDS), new_host()
    accounts = {name: {"ansible_user": kind.user} for name, kind in KINDS.items()}
    module_play(hosts, host_vars=accounts, cann_toolkit_state="purged")
    assert_nothing_kept_aside(hosts)
    for host in hosts:
        assert working_release(host) is None
        assert not host.exists(SCRIPT)
        assert host.tree([ROOT, *START_UP_FILES]) == untouched.tree([ROOT, *START_UP_FILES])
        assert host.run("find /home/bob -name '*.so' -o -name .npuops -o -name 'cann*.sh'").stdout == ""


def test_a_library_cut_short_is_seen_and_repaired(new_host, released_play, module_play):
    hosts = [new_host(name) for name in KINDS]
    released_play(hosts, host_vars=declaring("live"))
    for host in hosts:
        host.run(["truncate", "--no-create", "--size=1000", f"{home(host, 'live')}/lib64/libascendcl.so"])
    module_play(hosts, host_vars=declaring("live"))
    assert_works(hosts, "live")
    assert_nothing_kept_aside(hosts)


def test_its_snapshots_restore_on_new_hosts(new_host, released_play, module_play, packages, tmp_path):
    options = {"host_vars": declaring("live"), "cann_toolkit_source": shutil.copytree(packages, tmp_path / "source")}
    originals, hosts = [new_host(name) for name in KINDS], [new_host(name) for name in KINDS]
    released_play(originals, **options)
    released_play(originals, "playbooks/snapshot.yml", **options)

    module_play(hosts, **options)
    assert [[call.component for call in host.installer_calls()] for host in hosts] == [["custom"]] * len(hosts)
    assert_works(hosts, "live")
    assert module_play(hosts, **options).changed == 0
    module_play(hosts, cann_toolkit_state="absent", **options)
    assert not any(host.exists(home(host, "live")) for host in hosts)
    assert_nothing_kept_aside(hosts)
