"""The harness itself: hosts are isolated and usable, and runs report what happened."""

from pathlib import Path

import pytest

from tests.standins import custom_package


def tasks(*items):
    return [{"hosts": "all", "gather_facts": False, "tasks": list(items)}]


def test_writes_stay_inside_one_host(new_host):
    first, second = new_host(), new_host(chip=None)
    paths = [f"{folder}/harness-probe" for folder in ("", "/etc", "/usr/bin", "/usr/local", "/root", "/tmp", "/dev")]
    first.run(["touch", *paths])
    assert all(first.exists(path) for path in paths)
    assert not any(second.exists(path) or Path(path).exists() for path in paths)
    assert first.exists("/dev/davinci0")
    assert not second.exists("/dev/davinci0")


def test_absolute_links_are_followed_inside_the_host(host):
    host.run("mkdir /opt/real && ln -s /opt/real /opt/link")
    host.write("/opt/link/file", "text", mode=0o600, owner="bob")
    assert host.run("stat -c '%U %a' /opt/real/file").stdout == "bob 600\n"
    assert host.tree("/opt/link")["/opt/link"].content == "/opt/real"


def test_a_noexec_tmp_keeps_the_packages_in_sight(host, packages):
    host.mount_tmpfs("/tmp", options="noexec")
    result = host.run(f"TMPDIR=/tmp {packages}/*toolkit_9.0.0* --quiet --install", user="bob", check=False)
    assert result.returncode == 126
    assert "install.sh: Permission denied" in result.stderr


def test_only_alice_may_use_sudo(host):
    assert host.ssh("sudo -n id -un", user="alice").stdout == "root\n"
    assert host.ssh("sudo -n id -un", user="bob", check=False).returncode == 1


@pytest.mark.parametrize(("family", "over_ssh"), [("debian", ""), ("rhel", "yes")])
def test_start_up_files_follow_the_family(new_host, family, over_ssh):
    host = new_host(family=family)
    host.write("/etc/profile.d/probe.sh", "export PROBE=yes\n")
    assert host.login_env(user="bob")["PROBE"] == "yes"
    assert host.ssh("echo $PROBE", user="bob").stdout.strip() == over_ssh


def test_a_run_reports_results_and_failures(host, play):
    plays = tasks({"command": "id -un"}, {"fail": {"msg": "{{ reason }}"}})
    run = play(host, plays, user="alice", become=True, ok=False, reason="on\npurpose")
    assert run.results[host.name][0]["stdout"] == "root"
    assert (run.changed, run.module_runs, run.message) == (1, 1, "on purpose")


@pytest.mark.parametrize(("event", "survives"), [("kill_all", False), ("drop_connections", True)])
def test_a_crash_kills_the_installer_and_a_dropped_connection_does_not(host, play, packages, event, survives):
    host.fault("toolkit", "midway", "pause")
    run = play.start(host, tasks({"shell": f"{packages}/*toolkit_9.0.0* --quiet --install >/tmp/out"}))
    host.wait_paused()
    getattr(host, event)()
    assert ("install.sh" in host.ssh("cat /proc/[0-9]*/comm", check=False).stdout) == survives
    assert run.kill().rc != 0


@pytest.mark.slow
def test_the_textbook_playbook_installs_a_release(host, play, shared, tmp_path):
    custom = [
        {"name": name, "src": custom_package(tmp_path / f"{name}.run", operators=(name,))} for name in ("Foo", "Bar")
    ]
    host.run("mkdir /usr/local/Ascend/custom")
    variables = {"cann_toolkit_version": "9.0.0", "cann_toolkit_chip": "910b", "cann_custom_ops_packages": custom}
    play(host, shared / "baseline/textbook.yml", **variables)
    assert [call.component for call in host.installer_calls()] == ["toolkit", "ops", "custom", "custom"]
    program = "import ctypes; print(ctypes.CDLL('libcust_opapi.so').aclnnFoo())"
    assert host.login(["python3", "-c", program], user="bob").stdout == "42\n"
