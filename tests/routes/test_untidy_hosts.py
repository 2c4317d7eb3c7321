"""The environment on hosts that people have touched, with two prefixes, or with one home between them."""

import json
import os
from types import SimpleNamespace

import pytest

from tests.playbooks.support import (
    ROOT,
    SCRIPT,
    assert_refused,
    call_operator,
    install_by_hand,
    open_folder,
    roles,
    working_release,
)
from tests.routes.support import NEW, OLD, READERS
from tests.standins import custom_package, release

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("untidy-environment")]
OTHER, BOBS = "/opt/other", "/home/bob/Ascend"
BY_HAND = "export https_proxy=http://me:s3cret@proxy.invalid\n"
KERNEL = "/usr/local/share/jupyter/kernels/cann/kernel.json"
AS_BOB = {"ansible_user": "bob"}
USERS_FILES = [SCRIPT, "/etc/bash.bashrc", "/etc/second-name", "/etc/zsh", "/root/.bashrc", "/srv", "/home/bob/.bashrc"]


def result_of(run, host):
    return [result for result in run.results[host.name] if "environment_changed" in result][-1]


def notices(run, host):
    return " ".join(run.output.split()) + " ".join(result_of(run, host).get("notices", ()))


@pytest.fixture(scope="module")
def touched(new_module_host, module_play):
    system, account, closed = (new_module_host(name) for name in ("system", "account", "closed"))
    system.write(SCRIPT, BY_HAND, mode=0o640)
    system.write("/root/.bashrc", f"{BY_HAND}. {ROOT}/ascend-toolkit/set_env.sh 2>/dev/null\n")
    system.write("/srv/zshenv", BY_HAND)
    system.run("ln /etc/bash.bashrc /etc/second-name; mount --bind /srv/zshenv /etc/zsh/zshenv")
    account.write("/srv/team/bashrc", BY_HAND, mode=0o664, owner="alice")
    account.run("chgrp bob /srv/team/bashrc; ln -sf /srv/team/bashrc /home/bob/.bashrc")
    closed.mount_tmpfs("/srv/store")
    closed.write("/srv/store/bashrc", "", owner="bob")
    closed.run("mount -o remount,ro /srv/store; ln -sf /srv/store/bashrc /home/bob/.bashrc")
    hosts = [system, account, closed]
    found = SimpleNamespace(system=system, account=account, closed=closed, before=[h.tree(USERS_FILES) for h in hosts])
    options = {"host_vars": {account: AS_BOB, closed: AS_BOB}, "diff": True, "args": ["-vvv"], "ok": None}
    found.check = module_play(hosts, check=True, cann_toolkit_version="8.1.RC1", **options)
    found.run = module_play(hosts, cann_toolkit_version="8.1.RC1", **options)
    found.refused_calls = closed.installer_calls()
    found.roots_login = system.login_env(interactive=True)
    found.logins = [working_release(host) for host in (system, account)]
    found.installed = system.tree(USERS_FILES), account.tree(USERS_FILES)
    found.purge = module_play(hosts, cann_toolkit_state="purged", **options)
    found.after = [host.tree(USERS_FILES) for host in hosts]
    return found


def test_start_up_files_keep_their_links_mounts_and_owners(touched):
    (system, account), before = touched.installed, touched.before
    assert touched.logins == [f"{root}/ascend-toolkit/8.1.RC1" for root in (ROOT, BOBS)]
    assert system["/etc/second-name"] == system["/etc/bash.bashrc"] != before[0]["/etc/bash.bashrc"]
    assert system["/srv/zshenv"] == system["/etc/zsh/zshenv"] != before[0]["/srv/zshenv"]
    assert account["/srv/team/bashrc"][:3] == before[1]["/srv/team/bashrc"][:3]
    assert account["/srv/team/bashrc"] != before[1]["/srv/team/bashrc"]


def test_roots_own_line_from_huaweis_guide_brings_no_link_back(touched):
    login = touched.roots_login
    assert login["ASCEND_OPP_PATH"] == f"{ROOT}/ascend-toolkit/8.1.RC1/opp"
    assert "/ascend-toolkit/latest" not in login["LD_LIBRARY_PATH"] + login["PATH"] + login["PYTHONPATH"]


def test_a_purge_puts_back_what_people_wrote_and_nothing_prints_it(touched):
    assert (touched.purge.failures, touched.after) == ({}, touched.before)
    assert not touched.system.exists(f"{ROOT}/env") and not touched.account.exists(f"{BOBS}/env")
    assert "s3cret" not in touched.check.output + touched.run.output + touched.purge.output
    assert ".before-npuops" in touched.run.output


def test_a_link_into_a_read_only_folder_is_refused_before_the_installers(touched):
    for run in (touched.check, touched.run):
        assert list(run.failures) == ["closed"]
        assert_refused(run, touched.closed, "/home/bob/.bashrc, a link to /srv/store/bashrc", "start_up_files: false")
    assert touched.refused_calls == []


def test_only_an_activation_moves_logins_to_another_prefix(new_host, play):
    host = new_host()
    common = {"cann_toolkit_components": ["toolkit", "ops"], "cann_python": "/usr/bin/python3"}
    play(host, cann_toolkit_version=OLD, cann_toolkit_keep=[NEW], **common)
    moved = play(host, roles("toolkit", "environment"), cann_root=OTHER, cann_toolkit_version=NEW, **common)
    assert f"{ROOT}/env/cann.env" in notices(moved, host)

    def logins():
        return host.tree([SCRIPT, "/etc/bash.bashrc", KERNEL]), working_release(host)

    wanted = logins()
    assert (wanted[1], json.loads(host.read(KERNEL))["argv"][0]) == (f"{OTHER}/cann-{NEW}", f"{OTHER}/env/cann-exec")
    host.run(f"rm {ROOT}/cann-{OLD}/lib64/libruntime.so")
    repair = play(host, cann_toolkit_version=OLD, cann_toolkit_activate=False, **common)
    assert f"Logins stay with {OTHER}" in notices(repair, host) and logins() == wanted
    play(host, cann_toolkit_version=NEW, cann_toolkit_state="absent", **common)
    assert logins() == wanted
    play(host, cann_toolkit_state="purged", **common)
    assert logins() == wanted


@pytest.fixture(scope="module")
def second_runs(new_module_host, module_play):
    """Each host has 8.5.0, and then meets one change. The flag says whether a new process gets something different."""
    add_operator = f"cd {ROOT}/cann-{OLD}/opp; mkdir -p vendors/mine; echo load_priority=mine >vendors/config.ini"
    cases = {
        "staged": (False, "true", {"cann_toolkit_keep": [NEW]}),
        "cosmetic": (
            False,
            f"echo '# note' >>{SCRIPT}; chmod 600 {ROOT}/env/cann.env; sed -i 1i#x /etc/bash.bashrc",
            {},
        ),
        "switched": (
            True,
            add_operator,
            {"cann_toolkit_version": NEW},
        ),
        "no-env-file": (True, f"rm {ROOT}/env/cann.env", {}),
        "no-block": (True, "echo >/etc/bash.bashrc", {}),
        "no-view": (True, f"rm -r {ROOT}/env/views", {}),
    }
    hosts = {name: new_module_host(name) for name in cases}
    module_play(hosts.values(), cann_toolkit_version=OLD)
    for name, (_, change, _) in cases.items():
        hosts[name].run(change)
    script = hosts["staged"].read(SCRIPT)
    run = module_play(hosts.values(), cann_toolkit_version=OLD, host_vars={name: cases[name][2] for name in cases})
    return SimpleNamespace(hosts=hosts, run=run, expected={name: cases[name][0] for name in cases}, script=script)


def test_the_environment_counts_as_changed_only_when_a_new_process_would_notice(second_runs):
    results = {name: result_of(second_runs.run, host) for name, host in second_runs.hosts.items()}
    assert {name: result["environment_changed"] for name, result in results.items()} == second_runs.expected
    assert all(result["changed"] for result in results.values())
    assert second_runs.hosts["staged"].read(SCRIPT) == second_runs.script


def test_operators_that_leave_the_path_with_their_release_are_named(second_runs):
    assert f"{ROOT}/cann-{OLD}/opp/vendors/mine" in notices(second_runs.run, second_runs.hosts["switched"])


def test_each_release_has_an_env_file_that_holds_while_huaweis_link_moves(second_runs):
    host = second_runs.hosts["switched"]
    assert host.read(f"{ROOT}/env/releases/{NEW}.env") == host.read(f"{ROOT}/env/cann.env")
    variables = dict(line.split("=", 1) for line in host.read(f"{ROOT}/env/releases/{OLD}.env").splitlines())
    assert (
        host.run(["/usr/bin/python3", "-c", READERS], "bob", env=variables).stdout.split() == [f"{ROOT}/cann-{OLD}"] * 2
    )


def test_an_account_chooses_another_default_for_every_route(second_runs):
    host = second_runs.hosts["staged"]
    host.run(f"echo {NEW} >.npuops-cann-release", "alice")
    show = "printenv ASCEND_HOME_PATH"
    routes = [f"bash -lc '{show}'", f"bash -ic '{show}'", f"zsh -c '{show}'", f"{ROOT}/env/cann-exec {show}"]
    assert {host.run(route, "alice").stdout.split()[-1] for route in routes} == {f"{ROOT}/cann-{NEW}"}
    assert host.ssh(show, "alice").stdout == f"{ROOT}/cann-{NEW}\n"
    assert host.login(f"{ROOT}/env/cann-exec --release {OLD} {routes[0]}", "alice").stdout == f"{ROOT}/cann-{OLD}\n"
    assert working_release(host, "bob") == f"{ROOT}/cann-{OLD}"


def test_a_container_with_only_the_prefix_keeps_its_path(second_runs):
    host = second_runs.hosts["staged"]
    inside = f"mount -t tmpfs none /etc/profile.d; PATH=/image/bin:/usr/bin {ROOT}/env/cann-exec printenv PATH"
    path = host.run(["unshare", "--mount", "sh", "-ec", inside]).stdout.strip()
    assert path.startswith(f"{ROOT}/cann-{OLD}/") and path.endswith(":/image/bin:/usr/bin")
    variables = dict(line.split("=", 1) for line in host.read(f"{ROOT}/env/container.env").splitlines())
    assert "PATH" not in variables
    assert host.run(["/usr/bin/python3", "-c", READERS], env=variables).stdout.split() == [f"{ROOT}/cann-{OLD}"] * 2


def test_a_kept_release_stays_on_offer_after_its_nnal_failed(second_runs, module_play):
    host = second_runs.hosts["switched"]
    host.fault("nnal", "midway", "fail")
    adding = {"cann_toolkit_activate": False, "cann_toolkit_components": ["toolkit", "ops", "nnal"]}
    module_play(host, cann_toolkit_version=OLD, ok=False, **adding)
    host.clear_faults()
    module_play(host, cann_toolkit_version=NEW)
    assert host.run(f"{ROOT}/env/cann-exec --release {OLD} printenv ASCEND_HOME_PATH").stdout == f"{ROOT}/cann-{OLD}\n"


def test_a_lost_record_keeps_the_environment_and_names_the_operators_that_go(second_runs, module_play, tmp_path):
    host = second_runs.hosts["no-view"]
    module_play(host, cann_custom_ops_packages=[{"src": custom_package(tmp_path / "add.run"), "name": "add"}])
    host.run(f"rm {ROOT}/.npuops/state.json")
    run = module_play(host, roles("toolkit"), cann_toolkit_version=OLD)
    assert working_release(host) == f"{ROOT}/cann-{OLD}"
    assert "The operator package add" in notices(run, host)


def test_a_hand_install_with_a_cut_script_keeps_logins_working_until_it_is_repaired(new_host, play, packages):
    host, home = new_host(), f"{ROOT}/cann-{NEW}"
    install_by_hand(host, packages, NEW)
    host.write("/etc/profile", f'{host.read("/etc/profile")}\n[ -z "$BASH" ] || . {ROOT}/cann/set_env.sh\n')
    play(host)
    for shell in ("bash", "dash"):
        assert f"{home}/lib64" not in host.login_env("bob", shell=shell)["LD_LIBRARY_PATH"]
    host.run(f"truncate -s 900 {home}/set_env.sh")
    assert_refused(play(host, ok=False), host, "set_env.sh does not set up", "cann_toolkit_repair: true")
    assert working_release(host) == home
    play(host, cann_toolkit_version=NEW, cann_toolkit_repair=True)
    assert working_release(host) == home and host.path(f"{home}/set_env.sh").stat().st_size > 900


def test_an_account_adds_its_operators_to_the_systems_release(second_runs, module_play, tmp_path):
    host, task = second_runs.hosts["no-block"], {"npuops.cann.cann_converge": {"parts": ["custom_ops", "environment"]}}
    plays = [{"hosts": "all", "gather_facts": False, "tasks": [task]}]
    package = {"src": custom_package(tmp_path / "add.run"), "_project": "bob:add"}
    run = module_play(host, plays, user="bob", cann_custom_ops_packages=[package])
    assert result_of(run, host)["environment_changed"]
    assert (working_release(host), call_operator(host)) == (f"{ROOT}/cann-{OLD}", 42)
    for route in (f"{BOBS}/env/cann-exec", "bash -lc 'bash -lc \"$0 $1\"'"):
        assert host.run(f"{route} printenv ASCEND_CUSTOM_OPP_PATH", "bob").stdout.startswith(f"{BOBS}/custom_ops/")
    host.run(f"rm .bashrc .profile; {BOBS}/env/cann-restore", "bob")
    assert call_operator(host) == 42 and "ASCEND_CUSTOM_OPP_PATH" not in host.login_env("alice")


def test_start_up_files_can_be_left_to_another_tool(touched, module_play):
    host = touched.closed
    module_play(host, user="bob", cann_toolkit_version=NEW, cann_environment_start_up_files=False)
    assert working_release(host) is None
    assert host.run(f". {BOBS}/env/hook.sh; printenv ASCEND_HOME_PATH", "bob").stdout == f"{BOBS}/cann-{NEW}\n"


def test_hosts_of_two_chips_share_a_home(new_host, play, packages, tmp_path_factory):
    home, source = open_folder(tmp_path_factory, "home"), open_folder(tmp_path_factory, "source")
    release(source, NEW, chip="310p")
    first, second = new_host("train", shares=[home]), new_host("infer", "310P3", shares=[home, source])
    os.chown(home, *map(int, first.run("id -u; id -g", "bob").stdout.split()))
    for host in (first, second):
        host.run(f"mount --bind {home} /home/bob; mount -o remount,bind,rw /home/bob")
    own = {first: {"cann_root": "~/a"}, second: {"cann_root": "~/b", "cann_toolkit_source": source}}

    def run(hosts=(first, second), **options):
        return play(hosts, user="bob", **{"cann_toolkit_version": NEW, "host_vars": own, **options})

    second.mount_tmpfs("/sys/bus")
    for name, number in (("vendor", "0x19e5"), ("device", "0xd500")):
        second.write(f"/sys/bus/pci/devices/0000:c1:00.0/{name}", f"{number}\n")
    run([first])
    assert working_release(second) is None
    run()
    assert [working_release(host) for host in own] == [f"/home/bob/{name}/cann-{NEW}" for name in "ab"]
    assert run().changed == 0
    wrong = run(host_vars={second: {"cann_root": "~/a"}}, hosts=[second], cann_toolkit_version=None, ok=False)
    assert_refused(wrong, second, "is for 910b, and this host has 310p", "its own cann_root")
    run([first], cann_toolkit_version=None, cann_toolkit_state="purged")
    assert [working_release(host) for host in own] == [None, f"/home/bob/b/cann-{NEW}"]
