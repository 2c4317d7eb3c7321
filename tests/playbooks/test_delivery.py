"""Packages that the controller sends."""

import pytest

from tests.playbooks.support import ROOT, home_of, open_folder, working_release
from tests.standins import release

MIB = 1 << 20
STAGING = f"{ROOT}/.npuops/staging"
# Notes where each piece starts, and fails past the first one while the file `cut` exists.
DD = """#!/bin/sh
echo "$3" >>/var/tmp/pieces
[ ! -e /var/tmp/cut ] || [ "$3" = seek=0 ] || exit 1
exec /usr/bin/dd "$@"
"""


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = open_folder(tmp_path_factory, "large")
    release(folder, "9.0.0", payload_bytes={"toolkit": 34 * MIB})
    return {"cann_toolkit_version": "9.0.0", "cann_toolkit_source": folder}


def test_a_cut_delivery_resumes_and_a_damaged_part_is_sent_again(new_host, play, large):
    sound, damaged = hosts = new_host(), new_host()
    for host in hosts:
        host.write("/usr/local/bin/dd", DD, 0o755)
        host.write("/var/tmp/cut", "")
    assert "could not be written" in play(hosts, ok=False, **large).message
    for host in hosts:
        host.run("rm /var/tmp/cut /var/tmp/pieces")
    damaged.run(f"printf damage | /usr/bin/dd of=$(echo {STAGING}/*toolkit*) bs=1M seek=9 conv=notrunc")
    play(hosts, **large)
    assert sound.read("/var/tmp/pieces").split() == ["seek=32", "seek=0"]
    assert damaged.read("/var/tmp/pieces").split() == ["seek=32", "seek=0", "seek=0", "seek=32", "seek=0"]
    assert [working_release(host) for host in hosts] == [home_of("9.0.0")] * 2


def test_delivery_works_with_each_way_to_become(new_host, play, large):
    password, tty, su, to_user = hosts = [new_host() for _ in range(4)]
    password.write("/etc/sudoers.d/alice", "alice ALL=(ALL:ALL) ALL\n", 0o440)
    password.run("chpasswd", input="alice:open sesame")
    su.run("chpasswd", input="root:open sesame")
    tty.write("/etc/sudoers.d/tty", "Defaults requiretty\n", 0o440)
    host_vars = {
        password: {"ansible_become_password": "open sesame"},
        tty: {"ansible_pipelining": False},
        su: {"ansible_become_method": "su", "ansible_become_password": "open sesame"},
        to_user: {"ansible_become_user": "bob"},
    }
    play(hosts, user="alice", become=True, host_vars=host_vars, **large)
    assert [working_release(host) for host in hosts] == [home_of("9.0.0")] * 3 + [home_of("9.0.0", "/home/bob/Ascend")]


def test_large_files_go_uncompressed_under_the_fastest_cipher_that_is_allowed(host, play, large):
    run = play(host, args=["-vvv"], ansible_ssh_args="-C -o Ciphers=aes128-ctr,aes256-gcm@openssh.com", **large)
    commands = [line for line in run.output.splitlines() if "SSH: EXEC" in line]
    assert {" -C " in line for line in commands if "dd of=" in line} == {False}
    assert {" -C " in line for line in commands if "dd of=" not in line} == {True}
    assert all("Ciphers=aes128-ctr,aes256-gcm" in line for line in commands)
    assert all("Ciphers=aes256-gcm@openssh.com,aes128-ctr " in line for line in commands if "dd of=" in line)
