"""The audit names what is wrong with a driver's install, and driver.yml fixes it."""

import json

import pytest

from tests.driver.standin import NEW, OLD, driver_name
from tests.driver.support import ALL_AT_ONCE, start

pytestmark = pytest.mark.slow
DRIVER_FINDINGS = ("driver-", "npu-", "no-npu")


def test_each_state_has_its_finding_until_the_role_has_run(new_host, drivers, play, tmp_path):
    hosts = {name: start(new_host, drivers, name, OLD) for name in ("updated", "next", "waits", "behind")}
    hosts["updated"].run("rm -r /lib/modules/*/updates; shutdown -r now; rm -r /run/chips")
    hosts["next"].run("mkdir /lib/modules/99.1.0-1; : >/boot/vmlinuz-99.1.0-1")
    hosts["waits"].run(f"bash {drivers / driver_name(NEW)} --upgrade --quiet --force", check=False)
    declared = {name: {"cann_driver_version": NEW if name in ("waits", "behind") else OLD} for name in hosts}

    def findings():
        play(list(hosts.values()), "audit.yml", ok=None, host_vars=declared, cann_report_dir=tmp_path)
        found = json.loads((tmp_path / "report.json").read_text())["hosts"]
        return {
            host["name"]: [each["id"] for each in host["findings"] if each["id"].startswith(DRIVER_FINDINGS)]
            for host in found
        }

    assert findings() == {
        "updated": ["driver-modules-missing"],
        "next": ["driver-next-kernel"],
        "waits": ["driver-reboot-pending"],
        "behind": ["driver-not-as-declared"],
    }
    play(list(hosts.values()), ALL_AT_ONCE, host_vars=declared, cann_toolkit_source=drivers, cann_driver_reboot=True)
    assert findings() == {"updated": [], "next": ["driver-next-kernel"], "waits": [], "behind": []}
