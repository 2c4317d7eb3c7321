"""What Huawei's installers really do, and what they have left on hosts."""

from types import SimpleNamespace

import pytest

from tests.playbooks.support import (
    ROOT,
    assert_refused,
    case,
    home_of,
    install_by_hand,
    open_folder,
    start_cases,
    vendors,
    working_release,
)
from tests.standins import ARCH, custom_package, package_name, release, wheel

pytestmark = pytest.mark.xdist_group("installers")
WEEKLY = "9.2.0~weekly.20260722.01"
HOME = home_of("9.1.0")
WITH_WHEELS = {"cann_toolkit_version": "9.0.1"}


def private_python(host):
    host.write("/opt/private/bin/pip3", "#!/bin/sh\nexit 1\n", 0o755)
    host.run("ln -s /usr/bin/python3 /opt/private/bin/")
    host.write("/etc/use_private_python.info", "python3_install_path=/opt/private\n")


def combined_tree(host):
    host.run(f"bash {host.shares[-1]}/Ascend-cann_9.1.0_linux-{ARCH}.run --quiet --install")


def damaged_combined_tree(host):
    combined_tree(host)
    host.run(f"rm {HOME}/lib64/libascendcl.so")


def closed_hand_install(host):
    host.run("usermod -aG HwHiAiUser bob")
    host.run(f"mkdir -m 755 Ascend; {host.shares[0]}/{package_name('toolkit', '8.1.RC1')} --quiet --install", "bob")


def half_copied_hand_install(host):
    host.fault("ops", "end", "lose")
    install_by_hand(host, host.shares[-1], "9.1.0")


def unlinked(**more):
    return {"cann_custom_ops_packages": [{"src": "{{ files }}/unlinked.run", **more}]}


REFUSED = {
    "silent_loss": case(
        "reported success", "Add_0.o is missing", prepare=lambda host: host.fault("ops", "end", "lose")
    ),
    "error_line": case(
        "exited 0, but reported a failure", "ERR_NO:0x0000", prepare=lambda host: host.fault("ops", "end", "complain")
    ),
    "lost_wheel": case("exited 0, but", "py3-none-any.whl failed", prepare=private_python, **WITH_WHEELS),
    "inner_packages": case(
        "set cann_staging_dir",
        prepare=lambda host: host.mount_tmpfs("/opt/s", "4m"),  # enough for the package, and for it unpacked
        cann_staging_dir="/opt/s",
        cann_toolkit_version="9.0.2",
    ),
    "unforced": case("validation failed", "set force: true", **unlinked()),
}
INSTALLED = {
    "forced": case(**unlinked(force=True)),
    "python_without_pip": case(
        prepare=lambda host: host.run("python3 -m venv --without-pip /opt/env"),
        cann_python="/opt/env/bin/python",
        **WITH_WHEELS,
    ),
    "weekly": case(cann_toolkit_version=WEEKLY),
    "combined": case(prepare=combined_tree),
    "combined_damaged": case(prepare=damaged_combined_tree, cann_toolkit_repair=True),
    "closed": case(
        prepare=closed_hand_install,
        ansible_user="bob",
        cann_toolkit_version="8.1.RC1",
        cann_toolkit_source="{{ packages }}",
    ),
    "half_copied": case(prepare=half_copied_hand_install),
    "forced_loss": case(prepare=lambda host: host.fault("ops", "end", "lose"), cann_toolkit_force=True),
}


@pytest.fixture(scope="module")
def ran(new_module_host, module_play, packages, tmp_path_factory):
    files = open_folder(tmp_path_factory, "files")
    release(files, "9.1.0")
    release(files, "9.1.0", components=["toolkit"], combined=True)
    release(files, "9.0.1", wheels=True)
    release(files, "9.0.2", payload_bytes={"toolkit": 1 << 20})
    release(files, WEEKLY)
    custom_package(files / "unlinked.run", generation="E", unlinked="aclnnAdd")
    hosts, host_vars = start_cases(new_module_host, REFUSED | INSTALLED, shares=[files])
    module_play.defaults.update(files=files, packages=packages, cann_toolkit_source=files, cann_toolkit_version="9.1.0")
    run = module_play(hosts.values(), host_vars=host_vars, ok=False)

    def result(name):
        assert hosts[name].name not in run.failures, run.failures[hosts[name].name]
        return run.results[hosts[name].name][0]

    return SimpleNamespace(run=run, hosts=hosts, host_vars=host_vars, result=result)


def components_run(host):
    return [call.component for call in host.installer_calls()]


@pytest.mark.parametrize("name", REFUSED)
def test_a_failure_is_named_and_nothing_is_published(ran, name):
    assert_refused(ran.run, ran.hosts[name], *REFUSED[name].expect)
    assert working_release(ran.hosts[name]) is None


def test_the_disk_space_for_inner_packages_is_checked_first(ran):
    assert components_run(ran.hosts["inner_packages"]) == []


def test_a_private_python_is_named(ran):
    notices = ran.run.results["lost-wheel"][0]["notices"]
    assert "/etc/use_private_python.info makes Huawei's installers use the Python in /opt/private" in " ".join(notices)


def test_a_forced_package_works_once_its_library_is_loaded(ran):
    host = ran.hosts["forced"]
    load = (
        "import ctypes as c; c.CDLL('libopapi.so', c.RTLD_GLOBAL); print(c.CDLL('libcust_opapi.so').aclnnAddCustom())"
    )
    assert ran.result("forced")["changed"]
    assert (vendors(host), host.login(["python3", "-c", load], "bob").stdout) == (["customize"], "42\n")


def test_a_python_without_pip_loses_no_wheel(ran):
    assert ran.result("python_without_pip")["changed"]
    found = ran.hosts["python_without_pip"].login("/opt/env/bin/python -Bc 'import op_gen, es_math as e; print(e)'")
    assert f"{home_of('9.0.1')}/python/site-packages/es_math" in found.stdout


def test_a_weekly_build_installs_under_its_releases_name(ran):
    assert ran.result("weekly")["ansible_facts"]["cann"]["active"] == "9.2.0"
    assert working_release(ran.hosts["weekly"]) == home_of("9.2.0")


@pytest.mark.parametrize(
    ("name", "installers"), [("combined", ["toolkit", "ops"]), ("combined_damaged", ["toolkit", "toolkit", "ops"])]
)
def test_a_tree_of_the_combined_package_is_adopted_or_repaired(ran, name, installers):
    (toolkit,) = ran.result(name)["ansible_facts"]["cann"]["toolkits"]
    assert (toolkit["version"], toolkit["managed"], toolkit["ops"]["chip"]) == ("9.1.0", False, "910b")
    assert (working_release(ran.hosts[name]), components_run(ran.hosts[name])) == (HOME, installers)


def test_a_hand_install_at_mode_750_gets_its_ops_and_stays_closed(ran):
    host = ran.hosts["closed"]
    assert ran.result("closed")["changed"]
    assert working_release(host) == home_of("8.1.RC1", "/home/bob/Ascend")
    assert host.run("stat -c %a Ascend/ascend-toolkit", "bob").stdout == "750\n"


@pytest.mark.parametrize("name", ["half_copied", "forced_loss"])
def test_a_hand_install_or_a_forced_one_that_lacks_listed_files_gives_a_warning(ran, name):
    assert "lacks 1 of the files that its ops package lists" in " ".join(ran.result(name)["notices"])


@pytest.mark.slow
def test_a_second_run_has_nothing_to_do(ran, module_play):
    assert module_play([ran.hosts[name] for name in INSTALLED], host_vars=ran.host_vars).changed == 0


@pytest.mark.slow
def test_the_audit_reads_a_combined_tree(ran, module_play, tmp_path):
    run = module_play(ran.hosts["combined"], "playbooks/audit.yml", cann_report_dir=tmp_path)
    assert "9.1.0 910b" in run.output


@pytest.mark.slow
def test_repair_and_removal_leave_the_workloads_python_alone(host, play, tmp_path):
    release(tmp_path, "8.1.RC1", components=("toolkit", "ops", "nnal"), wheels=True)
    for name in ("torch_atb", "te"):
        host.write(f"/opt/{name}-1.0-py3-none-any.whl", wheel(name))
    host.run("rm -f /usr/lib/python3*/EXTERNALLY-MANAGED; pip3 install --no-index /opt/*.whl")
    play.defaults.update(cann_toolkit_source=tmp_path, cann_toolkit_version="8.1.RC1")
    play(host, cann_toolkit_components=["toolkit", "nnal"])
    library = f"{ROOT}/nnal/atb/8.1.RC1/atb/cxx_abi_1/lib/libatb.so"
    host.run(["rm", library])
    play(host, cann_toolkit_components=["toolkit", "nnal"])
    assert host.exists(library)
    play(host, cann_toolkit_state="absent")
    assert "uninstall success" in host.read("/var/log/ascend_seclog/ascend_toolkit_install.log")
    assert host.run("python3 -c 'import te, torch_atb'", check=False).returncode == 0


@pytest.mark.slow
def test_what_a_second_release_rewrites_in_the_first_is_neither_damage_nor_a_users_file(host, play):
    play.defaults.update(ansible_user="bob", cann_toolkit_components=["toolkit", "ops", "nnal"])
    play(host, cann_toolkit_version="8.1.RC1")
    play(host, cann_toolkit_version="8.3.RC1")
    play(host, cann_toolkit_version="8.1.RC1", cann_toolkit_repair=True)
    assert len(host.installer_calls()) == 6
    play(host, cann_toolkit_state="purged")
    assert list(host.tree("/home/bob/Ascend")) == []
