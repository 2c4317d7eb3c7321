"""driver.yml on new hosts, and through a fleet."""

import platform
import zipfile

import pytest

from plugins.module_utils._driver.controller import machine_identity, runs_here
from tests.driver.standin import ARCH, FIRMWARE, NEW, OLD, driver_name
from tests.driver.support import ALL_AT_ONCE, STATE, calls, job, running, serving, start, users_tasks
from tests.playbooks.support import assert_refused


@pytest.fixture
def wanted(drivers):
    return {"cann_toolkit_source": drivers, "cann_driver_version": NEW}


@pytest.mark.slow
def test_a_new_host_is_predicted_installed_rebooted_and_then_left_alone(new_host, drivers, play, wanted, tmp_path):
    host = start(new_host, drivers, "new")
    wanted |= {"cann_driver_firmware_version": FIRMWARE, "cann_driver_reboot": True, **users_tasks(tmp_path)}

    predicted = play(host, "driver.yml", check=True, **wanted)
    assert predicted.changed == 1 and f"install driver {NEW}" in predicted.output
    assert calls(host) == [] and not host.exists(STATE) and "HwHiAiUser" not in host.read("/etc/passwd")

    run = play(host, "driver.yml", user="alice", become=True, **wanted)
    assert calls(host) == ["before", f"driver-{NEW}", f"firmware-{FIRMWARE}", "reboot", "after"]
    assert (running(host), running(host, "firmware")) == (NEW, FIRMWARE)
    assert host.run("stat -c '%a %u %U' /dev/davinci0").stdout == "660 1000 HwHiAiUser\n"
    assert host.run(f"ls {STATE}/packages").stdout.split() == [driver_name(NEW)]
    assert "WARNING" not in run.output

    again = play(host, "driver.yml", **wanted)
    assert (again.changed, again.module_runs) == (0, 1)


@pytest.mark.slow
def test_upgrades_go_one_by_one_and_stop_at_the_first_failure(new_host, drivers, play, wanted, tmp_path):
    hosts = good, bad, last = [start(new_host, drivers, name, OLD) for name in ("z-good", "m-bad", "a-last")]
    bad.fault(f"driver-{NEW}", "load", "fail")
    wanted |= {"cann_driver_reboot": True, **users_tasks(tmp_path, "kill $(cat /run/job.pid); true")}
    with job(good):
        run = play(
            hosts, "driver.yml", ok=False, host_vars={good: {"cann_driver_firmware_version": FIRMWARE}}, **wanted
        )
    assert calls(good) == ["before", f"firmware-{FIRMWARE}", f"driver-{NEW}", "reboot", "after"]
    assert calls(bad) == ["before", f"driver-{NEW}", f"driver-{OLD}"]
    assert calls(last) == []
    assert [running(host) for host in hosts] == [NEW, OLD, OLD]
    assert_refused(run, bad, "Driver_ko_install_manually failed", f"Driver {OLD} was put back.", "not upgraded: a-last")

    # A host that fails its checks holds the others too.
    with job(bad):
        run = play(hosts, "driver.yml", ok=False, cann_toolkit_source=drivers, cann_driver_version=NEW)
    assert_refused(run, last, "failed on m-bad", "--limit")
    assert calls(last) == []


@pytest.mark.slow
def test_the_role_refuses_to_upgrade_many_hosts_at_once(new_host, drivers, play, wanted):
    hosts = [start(new_host, drivers, name, OLD) for name in "ab"]
    run = play(hosts, [{**ALL_AT_ONCE[0], "serial": []}], ok=False, **wanted)
    for host in hosts:
        assert_refused(run, host, "2 hosts at once", "serial: 1")
        assert calls(host) == []


@pytest.mark.slow
def test_a_pending_reboot_is_remembered_and_finished_later(new_host, drivers, play, facts, wanted, tmp_path):
    host = start(new_host, drivers, "waits", OLD)
    host.fault(f"driver-{NEW}", "no-reset", "yes")
    wanted |= users_tasks(tmp_path)
    for changed in (True, False):
        run = play(host, "driver.yml", **wanted)
        assert "needs a reboot" in run.output and bool(run.changed) == changed
        assert calls(host) == ["before", f"driver-{NEW}"]
    assert run.module_runs == 1
    other = start(new_host, drivers, "other", OLD)
    assert_refused(play([host, other], "driver.yml", ok=False, **wanted), other, "pending on waits", "stays drained")
    assert calls(other) == []
    assert facts(host, "bob")["driver"]["reboot_pending"] == {"driver": NEW}

    host.run("shutdown -r now")
    assert "WARNING" not in play(host, "driver.yml", **wanted).output
    assert calls(host)[2:] == ["reboot", "after"] and running(host) == NEW


@pytest.mark.slow
def test_huaweis_zip_from_a_server_that_lacks_the_previous_driver(new_host, drivers, play, tmp_path):
    name, site = f"Ascend-hdk-910b-npu_{NEW}_linux-{ARCH}.zip", tmp_path / "site"
    site.mkdir()
    with zipfile.ZipFile(tmp_path / name, "w") as inner:
        for package in (*drivers.glob(f"*{NEW}*"), *drivers.glob("*firmware*")):
            inner.write(package, package.name)
    with zipfile.ZipFile(site / name, "w") as outer:
        outer.write(tmp_path / name, name)
    host = start(new_host, drivers, "zip", OLD)
    with serving(site) as url:
        run = play(
            host, "driver.yml", cann_toolkit_source=url, cann_driver_version=NEW, cann_driver_firmware_version=FIRMWARE
        )
    assert calls(host) == [f"firmware-{FIRMWARE}", f"driver-{NEW}"]
    assert run.output.index("left with none") < run.output.index("one host at a time")
    assert not host.exists(f"{STATE}/staging")


@pytest.mark.slow
def test_site_yml_gives_cann_only_to_hosts_whose_driver_works(new_host, drivers, play):
    good, bad = (start(new_host, drivers, name) for name in ("good", "bad"))
    bad.fault(f"driver-{NEW}", "midway", "fail")
    for host in (good, bad):
        host.put(play.defaults["cann_toolkit_source"], "/srv/packages")
        host.put(drivers / driver_name(NEW), f"/srv/packages/{driver_name(NEW)}")
    wanted = {"cann_driver_version": NEW, "cann_toolkit_version": "9.0.0", "cann_containers_state": "present"}
    run = play([good, bad], ok=False, cann_toolkit_source="/srv/packages", cann_toolkit_remote_src=True, **wanted)
    assert list(run.failures) == ["bad"] and calls(bad) == [f"driver-{NEW}"]
    assert calls(good)[:2] == [f"driver-{NEW}", "toolkit"]
    assert "/dev/davinci1" in good.run("cat /etc/cdi/*").stdout
    table = run.output.partition("OUTCOME")[2]
    assert f"install driver {NEW}" in table and f"FAILED: driver: Driver {NEW} was not installed" in table


@pytest.mark.slow
def test_headers_and_a_membership_are_added_first(new_host, drivers, play, wanted):
    host = start(new_host, drivers, "untidy")
    host.run("rmdir /lib/modules/*/build; groupadd HwHiAiUser; useradd -g users HwHiAiUser; mkdir /usr/local/Ascend")
    host.write("/usr/local/Ascend/notes.txt", "mine")
    headers = 'case "$*" in *linux-headers-$(uname -r)) mkdir -p "/lib/modules/$(uname -r)/build" ;; esac'
    host.write("/usr/local/sbin/apt-get", f"#!/bin/sh\n{headers}\n", 0o755)
    run = play(host, "driver.yml", args=["--tags=cann_driver"], cann_toolkit_prerequisites=True, **wanted)
    assert run.steps(host)[:2] == [
        f"install linux-headers-{platform.release()}",
        "add HwHiAiUser to the group HwHiAiUser",
    ]
    assert (running(host), host.read("/usr/local/Ascend/notes.txt")) == (NEW, "mine")


def test_the_controller_is_known_by_its_boot_and_its_processes():
    boot, namespace = machine_identity()
    assert runs_here([boot, namespace])
    assert not runs_here(["another boot", namespace]) and not runs_here([boot, "pid:[1]"])
