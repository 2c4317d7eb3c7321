"""Kills between the collection's own writes, two controllers, a dropped connection, and installers that never end."""

import json
import os

from tests.harness.host import wait_until
from tests.playbooks.support import (
    ROOT,
    assert_refused,
    differences,
    everything,
    home_of,
    install_by_hand,
    vendors_default,
    working_release,
)
from tests.standins import custom_package, release

# Every lasting write ends in a rename, so this reaches each state that a kill can leave.
CRASH = """import os
left = [%d]
def counting(move):
    def counted(*arguments, **options):
        left[0] -= 1
        if left[0] == 0:
            os.kill(os.getpid(), 9)
        return move(*arguments, **options)
    return counted
os.replace, os.rename = counting(os.replace), counting(os.rename)
"""
RENAMES_IN_AN_UPGRADE = 19
KILL_STEP = int(os.environ.get("CANN_TEST_KILL_STEP", "4"))  # 1 tries every one of them
KILL_POINTS = range(min(KILL_STEP, 2), RENAMES_IN_AN_UPGRADE + 1, KILL_STEP)


def test_a_kill_between_any_two_writes_of_an_upgrade_is_survived(new_host, play, tmp_path):
    control, *hosts = [new_host(f"kill-{number}") for number in (0, *KILL_POINTS)]
    play([control, *hosts], cann_toolkit_version="8.5.0")
    for host, number in zip(hosts, KILL_POINTS, strict=True):
        host.write("/opt/crash/sitecustomize.py", CRASH % number)
        host.write("/opt/crash/python", f'#!/bin/sh\nPYTHONPATH=/opt/crash exec {host.python} "$@"\n', 0o755)
    upgrade = {"cann_toolkit_version": "9.0.0", "cann_custom_ops_packages": [custom_package(tmp_path / "add.run")]}
    crashing = {host: {"ansible_python_interpreter": "/opt/crash/python"} for host in hosts}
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


def test_a_second_controller_waits_and_a_dropped_connection_costs_nothing(host, play):
    host.fault("toolkit", "midway", "pause")
    first = play.start(host, cann_toolkit_version="9.0.0")
    host.wait_paused()
    host.drop_connections()
    second = play.start(host, cann_toolkit_version="9.0.0")
    wait_until(lambda: "waiting for another run" in second.output and "(step 3 of 4) [0:" in first.output, "progress")
    host.clear_faults()
    assert (first.wait().rc, second.wait().rc) == (0, 0)
    assert (first.changed, second.changed) == (1, 0)
    assert "install Ascend-cann-toolkit_9.0.0" in first.output
    assert [call.component for call in host.installer_calls()] == ["toolkit", "ops"]
    assert working_release(host) == home_of("9.0.0")


def test_a_result_that_comes_while_the_connection_is_down_is_not_lost(host, play):
    host.fault("ops", "midway", "pause")
    run = play.start(host, cann_toolkit_version="9.0.0")
    host.wait_paused()
    host.write("/etc/ssh/sshrc", "while pgrep -f '[p]ython' >/dev/null; do sleep 0.1; done\n")
    host.drop_connections()
    host.clear_faults()
    assert (run.wait().rc, run.changed) == (0, 1)


def test_a_prompt_cannot_hang_a_run(host, play):
    host.fault("toolkit", "start", "prompt")
    run = play(host, ok=False, cann_toolkit_version="9.0.0", cann_install_timeout=2)
    assert_refused(run, host, "did not end within 2 seconds (cann_install_timeout)", "Do you want to continue?")
    assert host.run("pgrep -f '[i]nstall.sh'", check=False).stdout == ""


def test_a_repair_keeps_operators_that_were_installed_into_the_toolkit(new_host, play, packages, tmp_path):
    release(tmp_path, "9.0.0", reinstall_keeps=False)
    damaged, finished_by_hand = hosts = new_host(), new_host()
    finished_by_hand.fault("toolkit", "midway", "fail")
    play(hosts, ok=False, cann_toolkit_version="9.0.0")
    finished_by_hand.clear_faults()
    install_by_hand(finished_by_hand, packages, "9.0.0")
    damaged.run(["rm", f"{home_of('9.0.0')}/lib64/libruntime.so"])
    mine = f"{home_of('9.0.0')}/opp/vendors/mine/op.json"
    for host in hosts:
        host.write(mine, "{}")
    play(hosts, cann_toolkit_version="9.0.0", cann_toolkit_source=tmp_path)
    for host in hosts:
        assert (working_release(host), host.read(mine)) == (home_of("9.0.0"), "{}")
        assert (
            mine[len(ROOT) + 1 :] not in json.loads(host.read(f"{ROOT}/.npuops/manifests/release-9.0.0.json"))["files"]
        )
