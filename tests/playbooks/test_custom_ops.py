"""cann_custom_ops: deploy, replace, reorder and remove."""

import pytest

from tests.playbooks.support import ROOT, call_operator, install_by_hand, vendors, workload
from tests.standins import custom_package


@pytest.fixture
def host(host, packages):
    install_by_hand(host, packages, "8.1.RC1")
    return host


def folders(host):
    """The package of each deployment's folder. The links `custom_ops/<name>` are left out."""
    names = host.run(f"find {ROOT}/custom_ops -mindepth 1 -maxdepth 1 -type d -printf '%f\\n'").stdout.split()
    return sorted(name.rpartition("-")[0] for name in names)


def test_every_generation_of_installer_deploys_whatever_the_variable_holds(host, play, tmp_path):
    listed = [custom_package(tmp_path / f"{name}.run", f"v{name}", [f"Op{name}"], generation=name) for name in "ABCDE"]
    host.write("/etc/environment", "ASCEND_CUSTOM_OPP_PATH=/opt/mindie/a:/opt/mindie/b:\n")
    host.run("echo 'umask 077' | cat - .bashrc >new && mv new .bashrc")
    play(host, cann_custom_ops_packages=listed)
    assert vendors(host) == [f"v{name}" for name in "ABCDE"]
    assert call_operator(host, "OpA") == 42
    assert host.run(f"find {ROOT}/custom_ops ! -readable -o -writable", "bob").stdout == ""
    assert host.run("ls -A /opt").stdout.split() in ([], ["target-python"])
    for script in host.run(f"ls {ROOT}/custom_ops/*/vendors/*/bin/set_env.bash").stdout.split():
        assert script.removesuffix("/bin/set_env.bash") in host.read(script)


def test_a_package_is_replaced_reordered_removed_and_pruned(host, play, tmp_path):
    first = {"src": custom_package(tmp_path / "a.run", answer=1), "name": "first"}
    second = {"src": custom_package(tmp_path / "b.run", answer=2), "name": "second"}
    run = play(host, cann_custom_ops_packages=[first, second])
    assert call_operator(host) == 1
    assert "first, second share the operator AddCustom: first wins" in run.results[host.name][0]["overlaps"][0]

    run = play(host, cann_custom_ops_packages=[second], diff=True)
    assert (vendors(host), call_operator(host), len(host.installer_calls())) == (["second", "first"], 2, 4)
    assert "+ASCEND_CUSTOM_OPP_PATH=" in run.output

    in_an_open_shell = host.login_env("bob")["ASCEND_CUSTOM_OPP_PATH"].split(":")[0]
    custom_package(second["src"], answer=3)
    play(host, cann_custom_ops_packages=[second, {"name": "first", "state": "absent"}])
    assert (vendors(host), call_operator(host), folders(host)) == (["second"], 3, ["second", "second"])
    assert host.exists(f"{in_an_open_shell}/op_api/lib/libcust_opapi.so")

    play(host, cann_custom_ops_prune=True)
    assert (call_operator(host), folders(host)) == (3, ["second"])


@pytest.mark.slow
def test_a_package_on_the_host_is_deployed_and_stays_on_disk_while_it_is_in_use(host, play, tmp_path):
    listed = {"src": host.put(custom_package(tmp_path / "add.run"), "/home/bob/add.run", "bob"), "remote_src": True}
    play(host, cann_custom_ops_packages=[listed])
    assert play(host, cann_custom_ops_packages=[listed]).changed == 0
    with workload(host, "libcust_opapi.so"):
        run = play(host, cann_custom_ops_packages=[{**listed, "state": "absent"}])
    assert (vendors(host), folders(host)) == ([], ["customize"])
    assert "is off the path, but stays on disk: python3" in " ".join(run.results[host.name][0]["notices"])
