"""image.yml through a chroot connection, and on a virtual machine over SSH."""

import json
import platform
import subprocess

import pytest

from tests.containers.engine import COLLECTIONS
from tests.containers.vm import VirtualMachine, make_disk, unpack

pytestmark = [pytest.mark.containers, pytest.mark.usefixtures("prepared")]
MANIFEST = "usr/local/Ascend/.npuops/image.json"


def test_a_root_file_system_through_chroot(play, podman, settings, converge_a_copy, tmp_path):
    root = unpack(tmp_path / "root")
    # /proc is mounted in a namespace of each command, so that no mount can be left behind on this machine.
    chroot = tmp_path / "chroot"
    chroot.write_text('#!/bin/sh\nexec unshare --mount --mount-proc="$1/proc" chroot "$@"\n')
    chroot.chmod(0o755)
    play(
        [],
        "image.yml",
        args=("-i", f"{root},", "-c", "community.general.chroot"),
        env={"ANSIBLE_COLLECTIONS_PATH": COLLECTIONS, "ANSIBLE_CHROOT_EXE": chroot},
        **settings,
    )
    assert json.loads((root / MANIFEST).read_text())["active"] == "9.0.0"
    assert not (root / "var/log/ascend_seclog").exists()

    subprocess.run(["tar", "-C", root, "-cf", tmp_path / "image.tar", "."], check=True)
    podman("import", "--quiet", tmp_path / "image.tar", "from-chroot")
    subprocess.run(["rm", "-r", root, tmp_path / "image.tar"], check=True)
    assert converge_a_copy("from-chroot").changed == 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the virtual machine is an x86_64 one")
def test_a_virtual_machine_over_ssh(play, settings, tmp_path):
    disk, slow = make_disk(tmp_path), {"ansible_timeout": 60, "timeout": 900}
    with VirtualMachine(disk) as builder:
        assert play([builder], "image.yml", **slow, **settings).changed == 2
        builder.ssh("sync")
    with VirtualMachine(disk.rename(tmp_path / "copy.img")) as copy:
        assert json.loads(copy.ssh(f"cat /{MANIFEST}"))["active"] == "9.0.0"
        assert copy.ssh("echo $ASCEND_HOME_PATH") == "/usr/local/Ascend/cann-9.0.0\n"
        assert play([copy], **slow, **settings).changed == 0
    (tmp_path / "copy.img").unlink()
