"""Refusals, failing installers and interruptions. Each host keeps a driver or is told so, and the next run finishes."""

import shutil

import pytest

from tests.driver.standin import FIRMWARE, NEW, OLD, driver_name, driver_package
from tests.driver.support import ALL_AT_ONCE, STATE, calls, job, running, start
from tests.harness.host import wait_until
from tests.playbooks.support import assert_refused, case

pytestmark = pytest.mark.slow
DRIVER, FLASH = f"driver-{NEW}", f"firmware-{FIRMWARE}"
WITH_FIRMWARE = {"cann_driver_firmware_version": FIRMWARE}
ONLY_NEW = {"cann_toolkit_source": "/srv", "cann_toolkit_remote_src": True}


def fault(*words):
    return lambda host: host.fault(*words)


def command(text):
    return lambda host: host.run(text)


def start_all(new_host, drivers, cases):
    """Each host has the old driver, open to all users, and a copy of the new one in /srv."""
    hosts = {name: start(new_host, drivers, name, OLD, "--install-for-all") for name in cases}
    for name, host in hosts.items():
        host.put(drivers / driver_name(NEW), f"/srv/{driver_name(NEW)}")
        if cases[name].prepare:
            cases[name].prepare(host)
    return hosts, {name: each.variables for name, each in cases.items()}


# An idle container of any engine: it has its own /dev, with the NPUs in it.
IN_A_CONTAINER = """unshare -m sh -c 'mount -t tmpfs none /dev; : >/dev/davinci_manager; : >/run/up; exec sleep 900' \
>/dev/null 2>&1 & until [ -e /run/up ]; do sleep 0.05; done"""
REFUSALS = {
    "busy": case("must be idle", "cat (pid"),
    "idle-container": case("the container of sleep", prepare=command(IN_A_CONTAINER)),
    "floor": case(
        "25.3.rc1 or later", prepare=command("echo 240 >/var/lib/chips/floor"), cann_driver_version="25.0.rc1"
    ),
    "headers": case("linux-headers-", "prerequisites is false", prepare=command("rmdir /lib/modules/*/build")),
    "vm": case(
        "virtual machine",
        prepare=command("sed -i 's/none; exit 1/kvm/' /usr/local/sbin/systemd-detect-virt"),
        **WITH_FIRMWARE,
    ),
    "missing": case("25.5.1", "is not in", cann_driver_version="25.5.1"),
    "not-root": case("Only root", ansible_user="bob"),
    "tasks": case("no/such.yml is no file", cann_driver_after_tasks="no/such.yml"),
    "only-firmware": case("Set both", cann_driver_version="", **WITH_FIRMWARE),
}
DAMAGE = f"printf XXXX | dd of=/srv/{driver_name(NEW)} conv=notrunc bs=1 seek=$(($(cat /srv/*.run | wc -c) - 99))"


@pytest.mark.parametrize("check", [True, False])
def test_a_refusal_comes_before_any_change(new_host, drivers, play, check):
    cases = (
        REFUSALS
        if check
        else {"busy": REFUSALS["busy"], "corrupt": case("is damaged", prepare=command(DAMAGE), **ONLY_NEW)}
    )
    hosts, variables = start_all(new_host, drivers, cases)
    with job(hosts["busy"]):
        run = play(
            list(hosts.values()),
            "driver.yml",
            ok=False,
            check=check,
            host_vars=variables,
            cann_toolkit_source=drivers,
            cann_driver_version=NEW,
        )
    for name, host in hosts.items():
        assert_refused(run, host, *cases[name].expect)
        assert (calls(host), running(host)) == ([], OLD)


PUT_BACK, KEPT = f"Driver {OLD} was put back", f"Driver {OLD} is still installed"
FAULTS = {
    "midway": case("injected failure", PUT_BACK, prepare=fault(DRIVER, "midway", "fail")),
    "at-the-end": case("exited 1", PUT_BACK, prepare=fault(DRIVER, "end", "fail")),
    "lies": case(f"exited 0, and the installed version is {OLD}", KEPT, prepare=fault(DRIVER, "start", "nothing")),
    "kills-itself": case("exited 137", "26.0.rc1 or later", KEPT, prepare=fault(DRIVER, "floor", "yes")),
    "prompts": case(
        "cann_install_timeout", PUT_BACK, prepare=fault(DRIVER, "midway", "prompt"), cann_install_timeout=20
    ),
    "no-previous": case("no working driver", prepare=fault(DRIVER, "load", "fail"), **ONLY_NEW),
    "firmware": case("The driver was not changed", prepare=fault(FLASH, "start", "fail"), **WITH_FIRMWARE),
    "alarm": case("health Alarm", prepare=command("echo 's/ OK   / Alarm/' >/var/lib/chips/health")),
    "lost-chip": case(
        "1 of 2 chips", prepare=command("echo '/^| 1 /d' >/var/lib/chips/health"), cann_driver_ready_timeout=1
    ),
}


def test_the_fault_matrix(new_host, drivers, play):
    hosts, variables = start_all(new_host, drivers, FAULTS)
    options = {"host_vars": variables, "cann_toolkit_source": drivers, "cann_driver_version": NEW}
    run = play(list(hosts.values()), ALL_AT_ONCE, ok=False, **options)
    for name, host in hosts.items():
        assert_refused(run, host, *FAULTS[name].expect)
        assert running(host) == {"no-previous": None, "alarm": NEW, "lost-chip": NEW}.get(name, OLD), name
        host.clear_faults()
        host.run("rm -f /var/lib/chips/health")
    assert "no-previous: If driver" in run.output and "midway: If driver" not in run.output

    play(list(hosts.values()), ALL_AT_ONCE, **options)
    for name, host in hosts.items():
        assert (running(host), host.run("stat -c %a /dev/davinci0").stdout) == (NEW, "666\n"), name
        assert "--force" not in host.read("/var/tmp/standin-calls")
    assert calls(hosts["alarm"]) == calls(hosts["lost-chip"]) == [DRIVER]


def test_firmware_outlives_its_run_and_is_never_written_twice_unasked(new_host, drivers, play):
    cases = {
        name: case(prepare=fault(FLASH, "midway", "pause"), cann_driver_version=OLD) for name in ("left", "crashed")
    }
    cases["slow"] = case(prepare=fault(FLASH, "midway", "pause"), cann_driver_version=OLD, cann_install_timeout=1)
    hosts, variables = start_all(new_host, drivers, cases)
    options = {"host_vars": variables, "cann_toolkit_source": drivers, **WITH_FIRMWARE}
    first = play.start(list(hosts.values()), ALL_AT_ONCE, **options)
    for host in hosts.values():
        host.wait_paused(200)
    wait_until(lambda: "slow" in first.failures, "the time limit")
    assert "left running" in first.kill().failures["slow"]
    hosts["left"].drop_connections()
    hosts["crashed"].kill_all()
    hosts["slow"].clear_faults()
    hosts["crashed"].clear_faults()
    del variables["slow"]["cann_install_timeout"]

    second = play.start(list(hosts.values()), ALL_AT_ONCE, **options)
    wait_until(lambda: "left: waiting for another run" in second.output, "the second run to wait", 200)
    hosts["left"].clear_faults()
    assert list(second.wait().failures) == ["crashed"]
    assert_refused(second, hosts["crashed"], "was interrupted", "Do not reboot")
    assert [calls(host) for host in hosts.values()] == [[FLASH]] * 3

    play(hosts["crashed"], "driver.yml", cann_driver_firmware_retry=True, **options)
    assert [host.read("/var/lib/chips/flash").strip() for host in hosts.values()] == [FIRMWARE] * 3


def test_a_kept_package_is_put_back_and_lost_modules_are_rebuilt(new_host, drivers, play, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    shutil.copy(drivers / driver_name(OLD), source)
    host = start(new_host, drivers, "updated", OLD)
    host.run("rm -r /lib/modules/*/updates; shutdown -r now; : >/var/tmp/standin-calls")
    play(host, "driver.yml", cann_toolkit_source=source, cann_driver_version=OLD)
    assert (calls(host), running(host)) == ([f"driver-{OLD}"], OLD)

    (source / driver_name(OLD)).unlink()
    driver_package(source, NEW)
    host.fault(DRIVER, "midway", "pause")
    run = play.start(host, "driver.yml", cann_toolkit_source=source, cann_driver_version=NEW)
    host.wait_paused(200)
    run.kill()
    host.kill_all()
    host.clear_faults()
    host.fault(DRIVER, "load", "fail")
    run = play(host, "driver.yml", ok=False, cann_toolkit_source=source, cann_driver_version=NEW)
    assert_refused(run, host, PUT_BACK)
    assert running(host) == OLD and not host.exists(f"{STATE}/staging")
