"""Kills between the collection's own writes, two controllers, a dropped connection, and installers that never end."""

import os
import signal

import pytest

from tests.harness.host import wait_until
from tests.playbooks.support import (
    ROOT,
    assert_refused,
    crashing_python,
    differences,
    everything,
    home_of,
    vendors_default,
    working_release,
)
from tests.standins import custom_package

RENAMES_IN_AN_UPGRADE = 19
KILL_STEP = int(os.environ.get("CANN_TEST_KILL_STEP", "4"))  # 1 tries every one of them
KILL_POINTS = range(min(KILL_STEP, 2), RENAMES_IN_AN_UPGRADE + 1, KILL_STEP)


@pytest.mark.slow
def test_a_kill_between_any_two_writes_of_an_upgrade_is_survived(new_host, play, tmp_path):
    control, *hosts = [new_host(f"kill-{number}") for number in (0, *KILL_POINTS)]
    play([control, *hosts], cann_toolkit_version="8.5.0")
    upgrade = {"cann_toolkit_version": "9.0.0", "cann_custom_ops_packages": [custom_package(tmp_path / "add.run")]}
    crashing = {
        host: {"ansible_python_interpreter": crashing_python(host, number)}
        for host, number in zip(hosts, KILL_POINTS, strict=True)
    }
    run = play([control, *hosts], ok=False, host_vars=crashing, **upgrade)
    for host in hosts:
        assert_refused(run, host, "was killed")
        assert working_release(host) in (home_of("8.5.0"), home_of("9.0.0"))
    play(hosts, **upgrade)
    for host in hosts:
        assert differences(everything(host), everything(control)) == {}, host.name


def test_after_a_kill_the_next_run_puts_the_vendors_links_back(host, play):
    play(host, cann_toolkit_version="8.1.RC1")
    host.fault("ops", "midway", "pause")
    upgrade = play.start(host, cann_toolkit_version="8.3.RC1")
    host.wait_paused()
    upgrade.kill()
    host.kill_all()
    assert vendors_default(host) == home_of("8.3.RC1")
    play(host, cann_toolkit_version="8.1.RC1")
    assert vendors_default(host) == working_release(host) == home_of("8.1.RC1")


@pytest.mark.slow
def test_a_second_controller_waits_and_a_dropped_connection_costs_nothing(host, play):
    host.fault("toolkit", "midway", "pause")
    first = play.start(host, cann_toolkit_version="9.0.0")
    host.wait_paused()
    host.drop_connections()
    second = play.start(host, cann_toolkit_version="9.0.0")
    wait_until(lambda: "waiting for another run" in second.output and "(step 1 of 2) [0:" in first.output, "progress")
    host.clear_faults()
    assert (first.wait().rc, second.wait().rc) == (0, 0)
    assert (first.changed, second.changed) == (1, 0)
    assert "install Ascend-cann-toolkit_9.0.0" in first.output
    assert [call.component for call in host.installer_calls()] == ["toolkit", "ops"]
    assert working_release(host) == home_of("9.0.0")


@pytest.mark.slow
def test_a_result_that_comes_while_the_connection_is_down_is_not_lost(host, play):
    host.fault("ops", "midway", "pause")
    run = play.start(host, cann_toolkit_version="9.0.0")
    host.wait_paused()
    host.write("/etc/ssh/sshrc", "while pgrep -f '[p]ython' >/dev/null; do sleep 0.1; done\n")
    host.drop_connections()
    host.clear_faults()
    assert (run.wait().rc, run.changed) == (0, 1)


@pytest.mark.slow
def test_a_host_whose_every_call_is_slow_still_publishes(host, play, tmp_path):
    script = f'#!/bin/sh\n[ ! -d {ROOT}/cann-9.0.0 ] || sleep 17\nexec {host.python} "$@"\n'
    host.write("/opt/slow-python", script, 0o755)
    operators = [custom_package(tmp_path / "add.run")]
    options = {"ansible_python_interpreter": "/opt/slow-python", "cann_custom_ops_packages": operators}
    run = play(host, cann_toolkit_version="9.0.0", **options)
    assert run.results[host.name][0]["outcome"]["deployed"] == ["customize"]
    assert working_release(host) == home_of("9.0.0")


def test_a_prompt_cannot_hang_a_run(host, play):
    host.fault("toolkit", "start", "prompt")
    run = play(host, ok=False, cann_toolkit_version="9.0.0", cann_install_timeout=2)
    assert_refused(run, host, "did not end within 2 seconds (cann_install_timeout)", "Do you want to continue?")
    assert host.run("pgrep -f '[i]nstall.sh'", check=False).stdout == ""


@pytest.mark.slow
def test_a_dead_mount_is_named_where_it_matters_and_passed_over_elsewhere(new_host, play):
    cases = {
        "root": {"cann_root": "/opt/dead/Ascend"},
        "python": {"cann_python": "/opt/dead/bin/python"},
        "staging": {"cann_staging_dir": "/opt/dead"},
        "source": {"cann_toolkit_source": "/opt/dead", "cann_toolkit_remote_src": True},
        "elsewhere": {},
    }
    hosts = {name: new_host(name) for name in cases}
    for host in hosts.values():
        host.run("mkdir /opt/dead /opt/export; mknod /dev/fuse c 10 229; bindfs /opt/export /opt/dead >/dev/null 2>&1")
        host.run("kill -s STOP $(pgrep -x bindfs)")
    run = play(hosts.values(), ok=False, host_vars=cases, cann_toolkit_version="9.0.0")
    assert working_release(hosts.pop("elsewhere")) == home_of("9.0.0")
    for host in hosts.values():
        assert_refused(run, host, "/opt/dead", "did not answer within 20 seconds")


@pytest.mark.slow
def test_after_ctrl_c_or_a_timeout_nothing_is_published(new_host, play):
    interrupted, late = hosts = new_host(), new_host()
    play(hosts, cann_toolkit_version="8.5.0")
    for host in hosts:
        host.fault("ops", "end", "pause")
    with_limit = [{"hosts": "all", "gather_facts": False, "tasks": [{"npuops.cann.cann_converge": {}, "timeout": 25}]}]
    runs = (
        play.start(interrupted, cann_toolkit_version="9.0.0"),
        play.start(late, with_limit, cann_toolkit_version="9.0.0"),
    )
    interrupted.wait_paused()
    os.killpg(runs[0].pid, signal.SIGINT)
    for host, run in zip(hosts, runs, strict=True):
        assert run.wait().rc
        host.wait_paused()
        host.clear_faults()
    for host in hosts:
        host.run(f"flock {ROOT}/.npuops/lock true")
        assert working_release(host) == vendors_default(host) == home_of("8.5.0")
    play(hosts, cann_toolkit_version="9.0.0")
    assert [(working_release(host), len(host.installer_calls())) for host in hosts] == [(home_of("9.0.0"), 4)] * 2
