"""image.yml over SSH. tests/containers has the container, the chroot and the virtual machine."""

import hashlib
import json
import subprocess

import pytest

from tests.standins import custom_package, package_name

ROOT = "/usr/local/Ascend"
PREFIXES = {"root": ROOT, "bob": "/home/bob/Ascend"}
SETTINGS = {"cann_toolkit_version": "9.0.0", "cann_toolkit_chip": "910b", "cann_toolkit_components": "toolkit,ops,nnal"}
pytestmark = pytest.mark.xdist_group("image")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture(scope="module")
def custom(tmp_path_factory):
    return custom_package(tmp_path_factory.mktemp("custom") / "add.run")


@pytest.fixture(scope="module")
def images(new_module_host, module_play, custom):
    """By account: a host with no NPU, after image.yml."""
    hosts = {user: new_module_host(chip=None) for user in PREFIXES}
    hosts["root"].write("/var/log/ascend_seclog/notes.txt", "mine")
    hosts["root"].write(f"{ROOT}/.npuops/staging/interrupted.part", "half a download")
    accounts = {host: {"ansible_user": user} for user, host in hosts.items()}
    module_play(list(hosts.values()), "image.yml", host_vars=accounts, cann_custom_ops_packages=[custom], **SETTINGS)
    return hosts


@pytest.mark.parametrize("user", PREFIXES)
def test_the_manifest_names_releases_builds_and_hashes(images, packages, custom, user):
    manifest = json.loads(images[user].read(f"{PREFIXES[user]}/.npuops/image.json"))
    (release,) = manifest["releases"]
    assert (manifest["format"], manifest["active"], release["chip"]) == (1, "9.0.0", "910b")
    record = images[user].run(f"cat {release['path']}/*-linux/ascend_toolkit_install.info").stdout
    assert f"innerversion={release['build']}\n" in record
    names = [package_name(component, "9.0.0") for component in ("toolkit", "ops", "nnal")]
    assert release["packages"] == {name: sha256(packages / name) for name in names}
    assert [(each["sha256"], each["operators"]) for each in manifest["custom_ops"]] == [(sha256(custom), ["AddCustom"])]


@pytest.mark.parametrize("user", PREFIXES)
def test_no_staged_file_and_no_log_stays(images, user):
    files = images[user].tree([PREFIXES[user], "/var/log", "/root", "/home"], exclude=["/var/log/sshd.log"])
    assert [path for path in files if path.endswith((".log", ".run", ".part", "/staging"))] == []


def test_a_users_file_beside_the_logs_stays(images):
    assert images["root"].read("/var/log/ascend_seclog/notes.txt") == "mine"


def test_a_copy_on_a_machine_with_an_npu_has_nothing_to_do(images, new_host, play, custom):
    copy = new_host()
    pack = images["root"].command(f"tar -cf - {ROOT} /etc/Ascend /etc/profile.d /etc/bash.bashrc /etc/zsh")
    subprocess.run(copy.command("tar -C / -xpf -"), input=subprocess.check_output(pack), check=True)
    run = play(copy, "image.yml", diff=True, cann_custom_ops_packages=[custom], **SETTINGS)
    assert (run.changed, copy.installer_calls()) == (0, []), run.output


def test_check_mode_removes_and_writes_nothing(images, new_host, play):
    bare, used = new_host(chip=None), images["root"]
    used.write(f"{ROOT}/.npuops/logs/later.log", "text")
    try:
        before = used.tree(ROOT)
        run = play([bare, used], "image.yml", check=True, diff=True, **SETTINGS)
        assert run.steps(bare)[-1] == f"write {ROOT}/.npuops/image.json"
        assert run.steps(used) == [f"remove {ROOT}/.npuops/logs"]
        assert (bare.exists(ROOT), used.tree(ROOT)) == (False, before)
    finally:
        used.run(f"rm -r {ROOT}/.npuops/logs")
