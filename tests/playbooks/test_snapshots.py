"""Install once, copy many."""

import hashlib
import shutil
from types import SimpleNamespace

import pytest

from tests.playbooks.support import (
    ROOT,
    assert_refused,
    differences,
    everything,
    home_of,
    install_by_hand,
    open_folder,
    working_release,
)
from tests.standins import package_name, release

pytestmark = pytest.mark.xdist_group("snapshots")
ALL = ["toolkit", "ops", "nnal"]
KINDS = {
    "new": {"cann_toolkit_version": "9.0.0"},
    "old": {"cann_toolkit_version": "8.1.RC1"},
    "user": {"cann_toolkit_version": "8.3.RC1", "ansible_user": "bob"},
}


def tree(host):
    return everything(host) | host.tree("/home/bob/Ascend", ["*/.npuops/l*", "*/manifests/*"])


@pytest.fixture(scope="module")
def made(new_module_host, module_play, packages, tmp_path_factory):
    folder = open_folder(tmp_path_factory, "source")
    shutil.copytree(packages, folder, dirs_exist_ok=True)
    module_play.defaults.update(cann_toolkit_source=folder, cann_toolkit_components=ALL)
    hosts = {name: new_module_host(name) for name in KINDS}
    module_play(hosts.values(), host_vars=KINDS)
    pristine = {name: tree(host) for name, host in hosts.items()}
    hosts["new"].write(f"{home_of('9.0.0')}/opp/vendors/mine/token.txt", "secret")
    hosts["old"].write(f"{ROOT}/ascend-toolkit/latest/notes.txt", "secret")
    run = module_play(hosts.values(), "playbooks/snapshot.yml", host_vars=KINDS)
    files = {name: folder / run.results[name][-1]["msg"]["path"] for name in KINDS}
    return SimpleNamespace(folder=folder, hosts=hosts, pristine=pristine, files=files)


def test_a_restored_host_equals_an_installed_one(made, new_host, module_play):
    hosts = [new_host(name) for name in KINDS]
    module_play(hosts, host_vars=KINDS)
    for host in hosts:
        assert host.installer_calls() == []
        assert differences(tree(host), made.pristine[host.name]) == {}
        assert working_release(host)
    assert module_play(hosts, host_vars=KINDS).changed == 0


def test_a_current_snapshot_is_not_made_again(made, module_play):
    assert module_play(made.hosts["new"], "playbooks/snapshot.yml", host_vars=KINDS).changed == 0
    assert not made.hosts["new"].exists(f"{ROOT}/.npuops/staging-outbox")


def test_it_is_used_only_where_it_fits_and_is_pinned_if_the_packages_are(made, new_host, module_play, tmp_path):
    def pins(*paths):
        return {"cann_toolkit_checksums": {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}}

    toolkit, snapshot = made.folder / package_name("toolkit", "9.0.0"), made.files["new"]
    for name in ("rebuilt", "damaged", "alone"):
        shutil.copytree(
            made.folder, tmp_path / name, ignore=shutil.ignore_patterns("*8.*", "*.run" * (name == "alone"))
        )
    release(tmp_path / "rebuilt", "9.0.0", components=["toolkit"], files=1)
    with (tmp_path / "damaged" / snapshot.name).open("r+b") as file:
        file.seek(999)
        file.write(b"damage")
    cases = {
        "components": ({"cann_toolkit_components": ["toolkit", "ops"]}, 2),
        "prefix": ({"cann_root": "/opt/cann"}, 3),
        "unpinned": (pins(toolkit), 3),
        "pinned": (pins(toolkit, snapshot), 0),
        "rebuilt": ({"cann_toolkit_source": tmp_path / "rebuilt"}, 3),
        "alone": ({"cann_toolkit_source": tmp_path / "alone"}, 0),
        "damaged": ({"cann_toolkit_source": tmp_path / "damaged"}, 0),
    }
    hosts = {name: new_host(name) for name in cases}
    run = module_play(hosts.values(), ok=False, host_vars={name: row[0] for name, row in cases.items()}, **KINDS["new"])
    assert {name: len(host.installer_calls()) for name, host in hosts.items()} == {
        n: row[1] for n, row in cases.items()
    }
    assert list(run.failures) == ["damaged"]
    assert_refused(run, hosts["damaged"], f"The snapshot {snapshot.name} is damaged")
    assert not hosts["damaged"].exists(home_of("9.0.0"))


@pytest.mark.slow
def test_a_hand_install_or_an_edited_tree_is_not_packed(new_host, play, packages, tmp_path):
    by_hand, edited = hosts = new_host(), new_host()
    install_by_hand(by_hand, packages, "9.0.0")
    play(hosts, cann_toolkit_version="9.0.0")
    edited.write(f"{home_of('9.0.0')}/python/site-packages/tbe/__init__.py", "patched = True\n")
    run = play(hosts, "playbooks/snapshot.yml", ok=False, cann_toolkit_source=tmp_path)
    assert_refused(run, by_hand, "was installed by hand")
    assert_refused(run, edited, "tbe/__init__.py was changed or deleted")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_snapshot_is_kept_in_a_source_folder_on_the_host(host, play, packages):
    host.put(packages, "/opt/packages")
    options = {"cann_toolkit_version": "9.0.0", "cann_toolkit_source": "/opt/packages", "cann_toolkit_remote_src": True}
    play(host, **options)
    play(host, "playbooks/snapshot.yml", **options)
    host.run(f"cd {ROOT} && rm -r .npuops cann* ascend-toolkit env")
    play(host, **options)
    assert (working_release(host), len(host.installer_calls())) == (home_of("9.0.0"), 2)
