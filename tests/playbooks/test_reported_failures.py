"""Five failures that users have reported: each happens by hand, and is gone after site.yml."""

from types import SimpleNamespace

import pytest

from tests.playbooks.support import ROOT, install_by_hand, open_folder, real_path
from tests.standins import custom_package

pytestmark = pytest.mark.xdist_group("reported")
VENDOR_SCRIPT = f". {ROOT}/ascend-toolkit/set_env.sh"
MINDIE = "/opt/mindie/vendors/a:/opt/mindie/vendors/b"
# As CANN looks: the variable from left to right, then the toolkit's own config.ini.
FIND = """
priority=$(sed -n 's/load_priority=//p' "$ASCEND_OPP_PATH/vendors/config.ini" 2>/dev/null)
for vendor in ${ASCEND_CUSTOM_OPP_PATH//:/ } $(printf "$ASCEND_OPP_PATH/vendors/%s " ${priority//,/ }); do
    grep -ohE '"(Add|Mul)Custom"' "$vendor"/op_impl/ai_core/tbe/config/*/*.json
done 2>/dev/null | tr -d '"' | sort -u
"""
KERNEL = "echo '#include <cstdint>' | ccec -xcce -fsyntax-only -"


@pytest.fixture(scope="module")
def hosts(new_module_host, module_play, packages, tmp_path_factory):
    files = open_folder(tmp_path_factory, "files")
    old = custom_package(files / "old.run", generation="B")
    add, mul = custom_package(files / "add.run"), custom_package(files / "mul.run", operators=["MulCustom"])

    def by_hand():
        host = new_module_host(shares=[files])
        install_by_hand(host, packages, "8.1.RC1")
        return host

    managed = by_hand()
    managed.write("/etc/environment", f"ASCEND_CUSTOM_OPP_PATH={MINDIE}\n")
    managed.run("echo 'umask 077' | cat - .bashrc >new && mv new .bashrc")
    module_play(managed, cann_custom_ops_packages=[{"src": old, "name": "add"}, {"src": mul, "name": "mul"}])
    return SimpleNamespace(by_hand=by_hand, managed=managed, old=old, add=add, mul=mul)


def visible(host, setup="", user="bob"):
    return host.login(f"{setup}\n{FIND}", user, check=False).stdout.split()


def test_a_list_in_the_variable_misleads_the_installer(hosts):
    host, preset = hosts.by_hand(), f"{VENDOR_SCRIPT}; export ASCEND_CUSTOM_OPP_PATH={MINDIE}"
    host.run("mkdir -p /opt/mindie/vendors/a:/opt/mindie/vendors")
    assert "SUCCESS" in host.run(f"{preset}; bash {hosts.old}").stdout
    assert visible(host, preset) == []
    assert host.run(f"{preset}; bash {hosts.add}", check=False).returncode == 1

    environment = hosts.managed.login_env("bob", env={"ASCEND_CUSTOM_OPP_PATH": MINDIE})
    assert "AddCustom" in visible(hosts.managed)
    assert environment["ASCEND_CUSTOM_OPP_PATH"].endswith(f"/vendors/customize:{MINDIE}")


def test_the_vendors_operator_path_is_a_soft_link(hosts):
    host = hosts.by_hand()
    host.run(f'{VENDOR_SCRIPT}; test -L "$ASCEND_OPP_PATH"')

    environment = hosts.managed.login_env("bob")
    for path in [environment["ASCEND_OPP_PATH"], *environment["ASCEND_CUSTOM_OPP_PATH"].split(":")]:
        assert real_path(hosts.managed, path) == path


def test_a_second_package_named_customize_erases_the_first(hosts):
    host = hosts.by_hand()
    host.run(f"{VENDOR_SCRIPT}; bash {hosts.add}; bash {hosts.mul}")
    assert visible(host, VENDOR_SCRIPT, "root") == ["MulCustom"]

    assert visible(hosts.managed) == ["AddCustom", "MulCustom"]


def test_a_package_that_root_installed_is_closed_to_users(hosts):
    host = hosts.by_hand()
    host.run(f"{VENDOR_SCRIPT}; umask 077; bash {hosts.add}")
    denied = host.run(f'{VENDOR_SCRIPT}; cat "$ASCEND_OPP_PATH/vendors/config.ini"', "bob", check=False)
    assert "Permission denied" in denied.stderr

    assert hosts.managed.run(f"find {ROOT}/custom_ops {ROOT}/ascend-toolkit/*/opp/ ! -readable", "bob").stdout == ""


def test_the_kernel_compiler_misses_cstdint(hosts):
    assert "'cstdint' file not found" in hosts.by_hand().run(f"{VENDOR_SCRIPT}; {KERNEL}", "bob", check=False).stderr

    assert hosts.managed.login(KERNEL, "bob").stderr == ""
