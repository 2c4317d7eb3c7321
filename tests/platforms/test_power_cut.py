"""A host on an ext4 disk loses power, and with it everything that was not flushed."""

import pytest

from tests.playbooks.support import ROOT, call_operator, differences, everything, home_of, working_release
from tests.standins import custom_package

pytestmark = pytest.mark.slow
# The release before and after an upgrade, by layout.
UPGRADES = {"old": ("8.1.RC1", "8.3.RC1"), "new": ("8.5.0", "9.0.0")}
REWRITTEN = ["opp_kernel/script/filelist.csv"]  # by Huawei's installer of the next release


def versions(index):
    return {name: {"cann_toolkit_version": pair[index]} for name, pair in UPGRADES.items()}


def stored(host):
    """The prefix, the records and the start-up files. An acknowledged job's result is free to come back."""
    tree = everything(host) | host.tree([f"{ROOT}/.npuops/manifests", "/home/bob"], exclude=["/home/bob/op"])
    return {path: entry for path, entry in tree.items() if "/.npuops/jobs" not in path and "/.ansible" not in path}


def commit_journal(host):
    """Do what ext4 does every five seconds: store names and sizes, but not the data of new files."""
    host.run("touch /opt/tick && sync /opt/tick")


@pytest.fixture
def hosts(new_host, play, tmp_path):
    play.defaults.update(
        cann_toolkit_components=["toolkit", "ops", "nnal"],
        cann_custom_ops_packages=[custom_package(tmp_path / "add.run")],
    )
    return [new_host(name, ext4=True) for name in UPGRADES]


def test_the_cut_loses_what_was_not_flushed(new_host):
    host = new_host(ext4=True)
    host.run("echo kept >/etc/flushed && sync /etc/flushed /etc")
    host.write("/etc/unflushed", "lost")
    host.cut_power()
    assert host.read("/etc/flushed") == "kept\n"
    assert not host.exists("/etc/unflushed") or host.read("/etc/unflushed") != "lost"


def test_all_that_a_play_reported_outlives_a_cut(hosts, play):
    play(hosts, host_vars=versions(0))
    commit_journal(hosts[0])
    for host in hosts:
        before = stored(host)
        host.cut_power()
        assert differences(before, stored(host)) == {}
        assert working_release(host) == home_of(UPGRADES[host.name][0])
        assert call_operator(host) == 42
    assert play(hosts, host_vars=versions(0)).changed == 0


@pytest.mark.parametrize(("component", "point"), [("toolkit", "midway"), ("ops", "end"), ("custom", "end")])
def test_a_cut_during_an_upgrade_leaves_the_live_release_and_the_next_run_finishes(
    hosts, play, tmp_path, component, point
):
    play(hosts, host_vars=versions(0))
    live = {}
    for host in hosts:
        paths = [home_of(UPGRADES[host.name][0]), "/etc/profile.d", host.login_env()["ASCEND_CUSTOM_OPP_PATH"]]
        live[host] = paths, host.tree(paths, REWRITTEN)
        host.fault(component, point, "pause")
    play.defaults["cann_custom_ops_packages"] = [custom_package(tmp_path / "newer.run", answer=43)]
    upgrade = play.start(hosts, host_vars=versions(1))
    for host in hosts:
        host.wait_paused(300)
    upgrade.kill()
    for host, (paths, before) in live.items():
        commit_journal(host)
        host.cut_power()
        host.clear_faults()
        assert differences(before, host.tree(paths, REWRITTEN)) == {}
        assert working_release(host) == home_of(UPGRADES[host.name][0])
        assert call_operator(host) == 42

    play(hosts, host_vars=versions(1))
    for host in hosts:
        before = stored(host)
        host.cut_power()
        assert differences(before, stored(host)) == {}
        assert working_release(host) == home_of(UPGRADES[host.name][1])
        assert call_operator(host) == 43
        assert host.run(f"find {ROOT} -path '*/kept-from-*' -o -name '*.so' -empty").stdout == ""
    assert play(hosts, host_vars=versions(1)).changed == 0
