"""Hosts in network namespaces share packages through the real aria2."""

import hashlib
import os
import signal

import pytest

from tests.harness import Network
from tests.harness.host import wait_until
from tests.playbooks.support import ROOT, call_operator, home_of, open_folder, working_release
from tests.standins import custom_package, release

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("swarm")]
SIZE = 12 << 20
VERSION = "9.0.0"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = open_folder(tmp_path_factory, "large")
    release(folder, VERSION, payload_bytes={"toolkit": SIZE})
    return folder


@pytest.fixture
def network(play, source):
    with Network() as network:
        play.node = network.node()
        play.defaults.update(cann_toolkit_source=source, cann_toolkit_version=VERSION, cann_delivery="swarm")
        yield network


def only_ssh_listens(hosts):
    return all(host.node.listening() == [f"{host.address}:{host.port}"] for host in hosts)


def is_fetching(host):
    return host.run("pgrep -f '^aria2c.*seed-time'", check=False).returncode == 0


def test_more_hosts_than_forks_and_later_batches_cost_one_copy(network, new_host, play, tmp_path):
    hosts = [new_host(node=network.node()) for _ in range(5)]
    waiting = {"hosts": "localhost", "gather_facts": False, "tasks": [{"wait_for": {"path": str(tmp_path / "go")}}]}
    run = play.start(
        hosts,
        [{"import_playbook": str(play.repo / "site.yml")}, waiting],
        args=["--forks=2"],
        host_vars={hosts[0]: {"ansible_user": "alice", "ansible_become": True}, hosts[1]: {"ansible_user": "bob"}},
        cann_serial=4,
        cann_custom_ops_packages=[custom_package(tmp_path / "add.run")],
    )
    wait_until(lambda: "PLAY [localhost]" in run.output or run.stats, "the next play", 300)
    wait_until(lambda: only_ssh_listens(hosts), "the swarm to end with its play")
    (tmp_path / "go").touch()
    assert run.wait().rc == 0, run.output
    assert play.node.sent_bytes < 2 * SIZE  # one copy, and the modules
    assert "add.run from other hosts" not in run.output
    assert [call_operator(host) for host in hosts[::4]] == [42, 42]
    assert all(working_release(host) for host in hosts)
    assert [host.run("find /usr/local /home /tmp -size +10M -path '*npuops*'").stdout for host in hosts] == [""] * 5


def test_a_host_that_cannot_share_gets_its_files_directly_and_is_named(network, new_host, play):
    first, plain, walled, crowded = hosts = [new_host(node=network.node()) for _ in range(4)]
    plain.run("rm /usr/bin/aria2c")
    network.isolate(first.node, walled.node)
    run = play(hosts, args=["--forks=1"], host_vars={crowded: {"cann_swarm_address": "10.9.9.9"}})
    assert [working_release(host) for host in hosts] == [home_of(VERSION)] * 4
    notices = {host: " ".join(run.results[host.name][0]["notices"]) for host in hosts}
    assert "swarm" not in notices[first]
    assert "no aria2c" in notices[plain]
    assert "cannot connect" in notices[walled]
    assert "cann_swarm_address" in notices[crowded]


def test_the_first_hosts_death_loses_nothing_and_a_dead_controller_ends_the_swarm(network, new_host, play):
    play.node = network.node(megabits=6)
    hosts = [new_host(node=network.node()) for _ in range(4)]
    for host in hosts:
        host.fault("toolkit", "start", "pause")
    run = play.start(hosts)
    wait_until(lambda: sum(map(is_fetching, hosts)) == 3, "three hosts to ask the first", 200)
    (first,) = (host for host in hosts if not is_fetching(host))
    wait_until(lambda: first.node.sent_bytes > 2 << 20, "the first host to pass pieces on")
    sent_before = play.node.sent_bytes
    assert max(map(int, first.run(f"stat -c %s {ROOT}/.npuops/staging/*").stdout.split())) < SIZE
    assert set(first.run("ps -o user= -C aria2c").stdout.split()) == {"nobody"}
    first.node.run("ip link set eth0 down")
    others = [host for host in hosts if host is not first]
    for host in others:
        host.wait_paused(300)
    assert (play.node.sent_bytes - sent_before) // SIZE == 1
    assert not only_ssh_listens(others)

    run.kill()
    wait_until(lambda: only_ssh_listens(others), "the swarm to end with its controller")
    wait_until(lambda: only_ssh_listens([first]), "the swarm to end where the controller fell silent", 120)
    for host in others:
        host.clear_faults()
    play(others)
    assert [working_release(host) for host in others] == [home_of(VERSION)] * 3


def test_hosts_behind_one_address_share_a_file_that_the_first_has_damaged(new_host, play, source):
    first, *_ = hosts = [new_host() for _ in range(3)]
    (package,) = source.glob("*toolkit*")
    stored = f"/usr/local/Ascend/.npuops/staging/{hashlib.sha256(package.read_bytes()).hexdigest()}"
    first.write(stored, "x" * (3 << 20))
    run = play(
        hosts, args=["--forks=1"], cann_toolkit_source=source, cann_toolkit_version=VERSION, cann_delivery="swarm"
    )
    assert "a copy on the host is damaged" in run.output
    assert f"{hosts[2].name}: get {package.name} from other hosts" in run.output
    assert "swarm" not in " ".join(run.results[hosts[2].name][0]["notices"]), run.output
    assert [working_release(host) for host in hosts] == [home_of(VERSION)] * 3


def test_a_swarm_ends_at_ctrl_c_and_goes_on_after_all_connections_drop(network, new_host, play):
    play.node = network.node(megabits=4)
    hosts = [new_host(node=network.node()) for _ in range(3)]
    run = play.start(hosts)
    wait_until(lambda: sum(map(is_fetching, hosts)) == 2, "two hosts to ask the first", 200)
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait().rc
    wait_until(lambda: only_ssh_listens(hosts), "the swarm to end with Ctrl-C")

    run = play.start(hosts)
    wait_until(lambda: sum(map(is_fetching, hosts)) == 2, "two hosts to ask again", 200)
    for host in hosts:
        host.drop_connections()
    assert run.wait().rc == 0, run.output
    assert "could not share" not in run.output, run.output
    assert [working_release(host) for host in hosts] == [home_of(VERSION)] * 3
    assert [host.run(f"find {ROOT}/.npuops -size +1M").stdout for host in hosts] == [""] * 3
    wait_until(lambda: only_ssh_listens(hosts), "the swarm to end with its play")
