"""Hardened hosts need no setting."""

from tests.playbooks.support import call_operator, home_of, working_release
from tests.standins import custom_package, release

SUDO = {"ansible_user": "alice", "ansible_become": True}


def harden(host):
    for folder in ("/tmp", "/var/tmp"):
        host.mount_tmpfs(folder, "2m", "noexec")
    for home, owner in (("/root", "root"), ("/home/alice", "alice"), ("/home/bob", "bob")):
        host.run(f"cp -a {home} /opt/home")
        host.mount_tmpfs(home, "2m")
        host.run(f"cp -a /opt/home/. {home} && rm -r /opt/home")
        start_up = (
            f"umask 077\nexport LANG=zh_CN.UTF-8 LC_ALL=zh_CN.UTF-8 LANGUAGE=zh_CN\n{host.read(f'{home}/.bashrc')}"
        )
        host.write(f"{home}/.bashrc", start_up, owner=owner)
    host.write("/etc/ssh/sshrc", "echo '仅限授权用户 Authorized users only' >&2\n")
    host.write("/etc/sudoers.d/umask", "Defaults umask=077, umask_override\n", 0o440)
    host.run("mkdir /opt/bob && chown bob: /opt/bob")


def test_umask_noexec_small_home_banner_locale_and_sudo(new_host, play, tmp_path):
    release(tmp_path, "9.0.0", payload_bytes=3 << 20)
    root, sudo, user, unpiped = hosts = [new_host(family=family) for family in ("rhel", "debian", "rhel", "debian")]
    for host in hosts:
        harden(host)
    host_vars = {
        sudo: SUDO,
        user: {"ansible_user": "bob", "cann_root": "/opt/bob/Ascend"},
        unpiped: {**SUDO, "ansible_pipelining": False},
    }
    options = {
        "host_vars": host_vars,
        "cann_toolkit_version": "9.0.0",
        "cann_toolkit_source": tmp_path,
        "cann_custom_ops_packages": [custom_package(tmp_path / "add.run", generation="A")],
    }
    play(hosts, **options)
    for host in (root, sudo, unpiped):
        assert working_release(host) == home_of("9.0.0")
    assert working_release(user) == home_of("9.0.0", "/opt/bob/Ascend")
    assert [call_operator(host) for host in hosts] == [42] * 4
    assert play(hosts, **options).changed == 0
