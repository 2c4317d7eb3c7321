"""Every wait ends, says what hung, and costs one row."""

from pathlib import Path

import pytest

from tests.doctor.by_hand import NEW, HandInstall

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("doctor-waits")]
DEAD = "/mnt/dead"
NAMES = ("healthy", "stuck-npu-smi", "dead-pythonpath", "dead-python", "stuck-login", "stuck-in-a-file")


@pytest.fixture(scope="module")
def hosts(new_module_host, source):
    hosts = {name: HandInstall(new_module_host(name, shares=[source]), source) for name in NAMES}
    for host in hosts.values():
        host.install()
        host.run(["python3", "-c", Path(__file__).with_name("dead_mount.py").read_text(), DEAD])
    hosts["stuck-npu-smi"].write("/usr/local/bin/npu-smi", f"#!/bin/sh\nexec cat {DEAD}/device\n", 0o755)
    hosts["dead-pythonpath"].export(f"PYTHONPATH={DEAD}/src:$PYTHONPATH ASCEND_LAUNCH_BLOCKING=1")
    hosts["stuck-login"].write("/root/.bashrc", "sleep 3600\n")
    hosts["stuck-in-a-file"].run(f"ln -s {DEAD}/unit /etc/systemd/system/gone.service")
    return hosts


@pytest.fixture(scope="module")
def run(hosts, audit):
    variables = {name: {"cann_audit_group": name} for name in NAMES}
    variables["dead-python"]["cann_python"] = f"{DEAD}/bin/python"
    variables["healthy"]["cann_audit_timeout"] = 60
    return audit(hosts.values(), ok=False, host_vars=variables, cann_audit_timeout=8, timeout=600)


@pytest.mark.parametrize(
    ("name", "finding", "evidence"),
    [
        ("stuck-npu-smi", "npu-smi-fails", "npu-smi info did not end within 8 seconds, and cannot be killed"),
        ("dead-pythonpath", "path-does-not-answer", f"{DEAD}/src in PYTHONPATH (fuse.dead at {DEAD})"),
        ("dead-pythonpath", "debug-setting-on", "ASCEND_LAUNCH_BLOCKING"),  # the rest is still examined
        ("dead-python", "audit-failed", f"{DEAD}/bin/python did not answer"),
        ("stuck-login", "audit-failed", "The host stopped answering"),
        ("stuck-in-a-file", "audit-failed", "The host stopped answering"),
    ],
)
def test_a_stuck_host_is_one_row(run, name, finding, evidence):
    assert evidence in {item["id"]: item["evidence"] for item in run.hosts[name]["findings"]}[finding]
    assert (run.hosts["healthy"]["status"], run.stats["healthy"]["failures"]) == ("ok", 0)
    assert run.stats[name]["failures"] == 1


def test_site_yml_names_an_npu_smi_that_cannot_be_killed(hosts, module_play):
    run = module_play([hosts["stuck-npu-smi"]], cann_toolkit_version=NEW, timeout=600)
    assert "npu-smi info did not end within 20 seconds, and cannot be killed" in " ".join(run.output.split())
