"""A host with Debian's real arm64 Python, compiler and loader, under qemu, in one play with an x86_64 host."""

import json

import pytest

from tests.harness.emulator import AARCH64_ROOT
from tests.playbooks.support import assert_refused, call_operator, home_of, working_release
from tests.standins import ARCH, custom_package, elf, release
from tests.standins.driver import driver_files

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("aarch64"),
    pytest.mark.skipif(ARCH != "x86_64", reason="on this machine, every host is aarch64"),
]
ANSWERS = {"aarch64": 64, "x86_64": 86}
OLD, NEW = "8.1.RC1", "9.0.0"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """One folder with the packages of both CPUs."""
    folder = tmp_path_factory.mktemp("both-cpus")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(elf.COMPILERS, "aarch64", ("clang++", "--target=aarch64-linux-gnu", "-fuse-ld=lld"))
        for arch, answer in ANSWERS.items():
            for version in (OLD, NEW):
                release(folder, version, arch=arch, components=("toolkit", "ops", "nnal"))
            custom_package(folder / f"add_{arch}.run", arch=arch, answer=answer)
        yield folder


@pytest.fixture(scope="module")
def hosts(new_module_host, source):
    assert AARCH64_ROOT.is_dir(), "Run tests/platforms/prepare first."
    arm = new_module_host("aarch64", emulated=True)
    for path, content in driver_files(arch="aarch64").items():
        arm.write(path, content)
    return [arm, new_module_host("x86_64")]


@pytest.fixture(scope="module")
def provisioned(hosts, module_play, source):
    module_play.defaults.update(
        ansible_user="alice",
        ansible_become=True,
        cann_toolkit_source=source,
        cann_toolkit_version=NEW,
        cann_toolkit_components=["toolkit", "ops", "nnal"],
        cann_custom_ops_packages=[f"{source}/add_{{{{ inventory_hostname }}}}.run"],
    )
    return module_play(hosts, timeout=900)


def test_each_host_gets_its_own_cpus_packages_and_runs_an_operator(hosts, provisioned):
    for host in hosts:
        assert host.run("uname -m").stdout.strip() == host.name
        assert provisioned.results[host.name][0]["ansible_facts"]["cann"]["arch"] == host.name
        assert working_release(host) == home_of(NEW)
        assert call_operator(host) == ANSWERS[host.name]
        assert f"/usr/include/{host.name}-linux-gnu/c++/" in host.login_env("bob")["CPLUS_INCLUDE_PATH"]


def test_a_second_run_changes_nothing(hosts, provisioned, module_play):
    assert module_play(hosts).changed == 0


def test_the_audit_passes_both_and_then_sees_an_x86_library_on_aarch64(hosts, provisioned, module_play, tmp_path):
    def audit(hosts, ok):
        module_play(hosts, "audit.yml", ok=ok, cann_report_dir=tmp_path, timeout=900)
        return {host["name"]: host for host in json.loads((tmp_path / "report.json").read_text())["hosts"]}

    found = {name: {finding["id"] for finding in row["findings"]} for name, row in audit(hosts, True).items()}
    assert found["aarch64"] == found["x86_64"] <= {"python-modules-missing"}

    arm, x86 = hosts
    library = f"{home_of(NEW)}/lib64/libascendcl.so"
    arm.run(["mv", library, "/root/kept.so"])
    arm.write(library, x86.path(library, follow=True).read_bytes())
    try:
        findings = audit([arm], False)["aarch64"]["findings"]
    finally:
        arm.run(["mv", "/root/kept.so", library])
    assert any("libascendcl.so" in json.dumps(finding) for finding in findings), findings


def test_an_operator_package_for_the_other_cpu_is_refused(hosts, provisioned, module_play, source):
    arm = hosts[0]
    run = module_play(arm, ok=False, cann_custom_ops_packages=[source / "add_x86_64.run"])
    assert_refused(run, arm, "x86_64", "aarch64")
    assert call_operator(arm) == ANSWERS["aarch64"]


def test_an_ordinary_account_gets_the_old_layout(new_host, play, source):
    host = new_host(emulated=True)
    operators = [source / "add_aarch64.run"]
    play(host, user="bob", cann_toolkit_source=source, cann_toolkit_version=OLD, cann_custom_ops_packages=operators)
    assert working_release(host) == home_of(OLD, "/home/bob/Ascend")
    assert call_operator(host) == ANSWERS["aarch64"]
