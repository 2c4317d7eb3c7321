"""The three roles in turn, on the old layout with NNAL and for an ordinary account. Each case is one host."""

from types import SimpleNamespace

import pytest

from tests.playbooks.support import ROOT, assert_refused, home_of, install_by_hand, roles, working_release
from tests.standins import ARCH

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("roles-in-turn")]
VERSION, BOBS = "8.1.RC1", "/home/bob/Ascend"
HOME, BOBS_HOME = home_of(VERSION), home_of(VERSION, BOBS)
ATB = f"nnal/atb/{VERSION}/atb/cxx_abi_1/lib/libatb.so"
PURGED = {"cann_toolkit_state": "purged"}
CHANGES = {
    "bobs": (f"truncate -s 1000 {BOBS}/{ATB} {BOBS_HOME}/{ARCH}-linux/lib64/libruntime.so", {}),
    "away": (f"mv {HOME}/opp /opt/opp; ln -s /opt/away/opp {HOME}/opp", {}),
    "by-hand": ("true", PURGED),
    "removed": (f"echo mine >{ROOT}/nnal/atb/{VERSION}/notes", {"cann_toolkit_state": "absent"}),
}


@pytest.fixture(scope="module")
def runs(new_module_host, module_play, packages):
    hosts = {name: new_module_host(name) for name in CHANGES}
    install_by_hand(hosts["by-hand"], packages, VERSION, components=("toolkit", "ops", "nnal"))
    options = {"cann_toolkit_version": VERSION, "cann_toolkit_components": ["toolkit", "ops", "nnal"]}
    module_play(hosts.values(), host_vars={"bobs": {"ansible_user": "bob"}}, **options)
    for name, (change, _variables) in CHANGES.items():
        hosts[name].run(change)
    hosts["bare"] = new_module_host("bare")
    hosts["bare"].write(f"{ROOT}/custom_ops/vendors/mine/x", "mine")
    own = {name: variables for name, (_change, variables) in CHANGES.items()}
    own |= {"bobs": {"ansible_user": "bob"}, "bare": PURGED}
    plays = roles("toolkit", "custom_ops", "environment")
    first, second = (module_play(hosts.values(), plays, host_vars=own, ok=False, **options) for _ in range(2))
    return SimpleNamespace(first=first, second=second, hosts=hosts)


def test_only_the_host_whose_volume_is_away_stops(runs):
    assert list(runs.first.failures) == ["away"]
    assert_refused(runs.first, runs.hosts["away"], f"{HOME}/opp is a link to /opt/away/opp")


def test_an_account_repairs_its_toolkit_and_nnal(runs):
    host = runs.hosts["bobs"]
    assert working_release(host) == BOBS_HOME
    assert host.path(f"{BOBS}/{ATB}").stat().st_size > 1000
    assert host.login_env("bob")["ATB_HOME_PATH"].startswith(f"{BOBS}/nnal/atb/{VERSION}/")


def test_a_removal_keeps_a_file_in_nnal(runs):
    assert runs.hosts["removed"].run(f"cat {ROOT}/kept-from-*/nnal/atb/{VERSION}/notes").stdout == "mine\n"


def test_a_purge_leaves_what_people_had_and_no_record(runs):
    assert runs.hosts["bare"].read(f"{ROOT}/custom_ops/vendors/mine/x") == "mine"
    assert runs.hosts["by-hand"].exists(f"{HOME}/opp")
    assert [runs.hosts[name].exists(f"{ROOT}/.npuops") for name in ("bare", "by-hand")] == [False, False]


def test_a_second_run_changes_nothing(runs):
    assert {name: runs.second.steps(host) for name, host in runs.hosts.items() if runs.second.steps(host)} == {}
