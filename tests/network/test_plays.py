"""network.yml and the audit, on hosts with the stand-in hccn_tool."""

import json
import re

import pytest
import yaml

from tests.harness import REPO
from tests.playbooks.support import assert_refused, open_folder, workload
from tests.standins.hccn import TOOL, Npus

GATEWAY = "10.0.0.254"


def addresses(number, count=2):
    return [f"10.0.0.{number * 10 + npu + 1}" for npu in range(count)]


@pytest.fixture
def fabric(tmp_path_factory):
    return open_folder(tmp_path_factory, "fabric")


@pytest.fixture
def server(new_host, fabric):
    def start(name, own, chip="910B4", **options):
        return Npus(new_host(name, chip, shares=[fabric]), own, fabric, **options)

    return start


@pytest.fixture
def network(play, tmp_path):
    """Runs network.yml. `declared` has each host's addresses, by name."""

    def run(servers, declared=(), playbook="network.yml", **options):
        host_vars = {name: {"cann_network_addresses": own} for name, own in dict(declared).items()}
        hosts = [getattr(each, "host", each) for each in servers]
        return play(hosts, playbook, host_vars=host_vars, cann_report_dir=tmp_path, **options)

    return run


def table_in(folder):
    return json.loads((folder / "rank_table.json").read_text())


def test_addresses_are_set_where_they_differ_and_pinged(server, new_host, network, fabric, tmp_path):
    fresh, swapped, login = server("a", [None, None]), server("b", addresses(2)[::-1]), new_host("login", None)
    fresh.host.write("/etc/hccn.conf", "# mine\nroute_0=10.9.0.0\n", mode=0o640)
    swapped.set(0, gateway=GATEWAY, netdetect=GATEWAY, health="Success")
    for address in addresses(1):
        (fabric / address).touch()
    (tmp_path / "rank_table.json").write_text("by hand")
    declared = {"a": addresses(1), "b": addresses(2)}

    run = network([fresh, swapped, login], declared, cann_network_gateway=GATEWAY, user="alice", become=True)

    for each in (fresh, swapped):
        assert [each.get(npu, "address") for npu in (0, 1)] == declared[each.host.name]
        assert {each.get(npu, name) for npu in (0, 1) for name in ("gateway", "netdetect")} == {GATEWAY}
        assert len(each.calls("-ping")) == 2
    assert fresh.host.read("/etc/hccn.conf").startswith("# mine\nroute_0=10.9.0.0\naddress_0=10.0.0.11\n")
    assert swapped.calls("-netdetect -s") == [f"-i 1 -netdetect -s address {GATEWAY}"]
    assert "No fault found. Hosts checked: 2 of 3. NPUs: 4. Pings answered: 4 of 4." in run.output
    assert "login: left out, since it has no NPU" in run.output
    devices = [(s["server_id"], *d.values()) for s in table_in(tmp_path)["server_list"] for d in s["device"]]
    assert devices == [
        ("a", "0", "10.0.0.11", "0"),
        ("a", "1", "10.0.0.12", "1"),
        ("b", "0", "10.0.0.21", "2"),
        ("b", "1", "10.0.0.22", "3"),
    ]
    assert [path.read_text() for path in tmp_path.glob("rank_table.json.kept-*")] == ["by hand"]


def test_the_npu_at_fault_is_named_and_not_its_peers(server, network):
    servers = [server(name, addresses(number)) for number, name in enumerate("abc", 1)]
    servers[1].set(1, cut="yes")
    run = network(servers, ok=False)
    assert run.failures == {"b": "b: NPU 1 fails pings with its peers, at 10.0.0.22: 3 of 3 packets were lost"}
    assert not any(each.calls(" -s ") for each in servers)


@pytest.mark.slow
def test_check_mode_predicts_and_a_second_run_changes_nothing(server, network, fabric, tmp_path):
    servers = [server("a", ["10.0.0.11", "10.0.0.99"]), server("b", addresses(2))]
    (fabric / "10.0.0.12").touch()
    declared = {"a": addresses(1), "b": addresses(2)}
    predicted = network(servers, declared, check=True, diff=True)
    assert (predicted.changed, servers[0].calls(" -s "), list(tmp_path.iterdir())) == (1, [], [])
    assert "a: would set the address of NPU 1 to 10.0.0.12/255.255.255.0" in predicted.output
    assert network(servers, declared).changed == 1
    again = network(servers, declared, "npuops.cann.network")
    assert (again.changed, again.module_runs) == (0, 4)
    assert [each.calls(" -s ") for each in servers] == [["-i 1 -ip -s address 10.0.0.12 netmask 255.255.255.0"], []]
    assert not list(tmp_path.glob("*.kept-*"))


@pytest.mark.slow
def test_one_refusal_keeps_every_host_as_it_is(server, new_host, network):
    names = ("good", "short", "twice", "typo", "busy")
    servers = {name: server(name, [None, None]) for name in names}
    declared = {name: addresses(number) for number, name in enumerate([*names, "inference"], 1)}
    declared |= {"short": ["10.0.0.21"], "twice": ["10.0.0.31"] * 2, "typo": ["10.0.0.41", "10.0.0"]}
    inference, busy = new_host("inference", "310P3"), servers["busy"].host
    with workload(busy, "libc.so.6", ("sh", "-c", 'exec "$@" 7</dev/davinci0', "sh")):
        run = network([*servers.values(), inference], declared, ok=False)
    assert_refused(run, servers["good"].host, "No host was changed")
    assert_refused(run, servers["short"].host, "has 1 addresses, but the host has 2 NPUs")
    assert_refused(run, servers["twice"].host, "duplicate address", "10.0.0.31")
    assert_refused(run, servers["typo"].host, "cann_network_addresses has '10.0.0'")
    assert_refused(run, busy, "in use by", "(pid ")
    assert_refused(run, inference, "its chip is the 310p")
    assert not any(each.calls(" -s ") for each in servers.values())


@pytest.mark.slow
def test_an_address_is_refused_that_a_peer_has_or_that_a_host_outside_the_limit_is_given(server, network):
    servers = [server("new", [None, None]), server("by-hand", addresses(2)), server("outside", addresses(3))]
    declared = {"new": ["10.0.0.21", "10.0.0.32"], "outside": "{{ ['10.0.0.31/24', '10.0.0.32/24'] }}"}
    run = network(servers, declared, ok=False, args=["--limit=new,by-hand"])
    assert_refused(run, servers[0].host, "NPU 0 of by-hand has 10.0.0.21 too", "NPU 1 of outside has 10.0.0.32 too")
    assert (servers[0].calls(" -s "), servers[2].calls()) == ([], [])


@pytest.mark.slow
def test_each_fault_fails_its_own_host(server, network, tmp_path):
    faults = {
        "down": ({"link": "DOWN"}, "NPU 1 has its link DOWN"),
        "tls": ({"tls": "1"}, "NPU 1 has the TLS switch on, which is off on"),
        "ill": ({"netdetect": GATEWAY, "health": "Receive timeout"}, "NPU 1 has the net health `Receive timeout`"),
        "stuck": ({"hang": "link"}, "NPU 1 cannot be read: `hccn_tool -link -g` did not end within 8 seconds"),
        "mute": ({"hang": "ping"}, "NPU 1 fails pings with its peers, at 10.0.0.52: hccn_tool did not end within"),
        "deaf": ({"ignore": "yes"}, "told to set the address of NPU 1 to 10.0.0.69/255.255.255.0, but does not"),
        "reserved": ({}, "conflicted!`. The driver keeps 192.168.1.0/24"),
    }
    servers = {name: server(name, addresses(number)) for number, name in enumerate([*faults, "good", "stale"], 1)}
    for name, (fields, _) in faults.items():
        servers[name].set(1, **fields)
    servers["stale"].set(0, address="10.0.0.99")
    declared = {"deaf": ["10.0.0.61", "10.0.0.69"], "reserved": ["10.0.0.71", "192.168.1.8"]}
    run = network(servers.values(), declared, ok=False, cann_network_timeout=8)
    assert set(run.failures) == set(faults)
    for name, (_, message) in faults.items():
        assert_refused(run, servers[name].host, message)
    assert "WARNING stale: NPU 0 has the address 10.0.0.99, but /etc/hccn.conf has address_0=10.0.0.91" in run.output
    assert "rank_table.json is not written: deaf, reserved failed or did not answer" in run.output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a3_super_pods(server, network, tmp_path):
    places = {"a": (7, 0), "b": (8, 0), "c": (7, 1)}
    servers = [server(name, addresses(n, 4), "A3", pod=pod) for n, (name, pod) in enumerate(places.items(), 1)]
    network(servers)
    table = table_in(tmp_path)
    assert (table["version"], [each["server_id"] for each in table["server_list"]]) == ("1.2", ["a", "c", "b"])
    last = {"device_id": "3", "super_device_id": "4521987", "device_ip": "10.0.0.34", "rank_id": "7"}
    assert table["server_list"][1]["device"][3] == last
    assert "-i 3 -hccs_ping -g address 192.1.7.4" in servers[0].calls()
    assert [len(each.calls("-hccs_ping")) for each in servers] == [4, 0, 4]


def wrap_tool(npus, script):
    """Put shell text, which may call $tool, in the place of the stand-in."""
    npus.host.run(f"mv {TOOL} {TOOL}.inner")
    npus.host.write(TOOL, f"#!/bin/sh\ntool={TOOL}.inner\n{script}\n", mode=0o555)


@pytest.mark.slow
def test_what_is_not_confirmed_of_the_tool_may_be_either_way(server, network, fabric):
    scripts = {
        "zero": '$tool "$@"; exit 0',
        "one": '$tool "$@"; exit 1',
        "silent": '$tool "$@" | grep -v -e successfully -e "net health"',
        # Both chips of a card cannot ping at once.
        "card": """case $3 in -ping) exec 8>/run/card; flock -n 8 || exit 1; sleep 1 ;; esac; exec $tool "$@" """,
        "refusing": '$tool "$@"; exit 0',
    }
    servers = {name: server(name, [None, None]) for name in scripts}
    declared = {name: addresses(number) for number, name in enumerate(scripts, 1)}
    for name, script in scripts.items():
        wrap_tool(servers[name], script)
        for address in declared[name]:
            (fabric / address).touch()
    declared["refusing"][0] = "192.168.1.8"
    run = network(servers.values(), declared, ok=False, cann_network_probe_address=GATEWAY)
    assert list(run.failures) == ["refusing"]
    assert_refused(run, servers["refusing"].host, "conflicted!`. The driver keeps")
    assert "Pings answered: 8 of 8." in run.output
    assert "silent: hccn_tool does not tell the net health" in run.output


@pytest.mark.slow
def test_the_audit_compares_hosts_and_sends_nothing(server, network, tmp_path):
    servers = [server("a", addresses(1)), server("b", addresses(2)), server("c", ["10.0.0.31", "10.0.0.11"])]
    servers[1].set(0, tls="1")
    network(servers, playbook="audit.yml", ok=False)
    hosts = json.loads((tmp_path / "report.json").read_text())["hosts"]
    found = [[item["id"] for item in host["findings"] if item["id"].startswith("npu-")] for host in hosts]
    assert found == [["npu-address-duplicate"], ["npu-tls-differs"], ["npu-address-duplicate"]]
    assert not any(each.calls("ping") or each.calls(" -s ") for each in servers)


@pytest.mark.slow
def test_the_inventory_of_the_manual(server, play, fabric, tmp_path):
    page = (REPO / "docs/multi-node.md").read_text()
    inventory = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1])["all"]
    own = {
        name: {"cann_network_addresses": each["cann_network_addresses"]} for name, each in inventory["hosts"].items()
    }
    for address in re.findall(r"10\.[\d.]+", str(own)):
        (fabric / address).touch()
    hosts = [server(name, [None] * 8).host for name in own]
    run = play(hosts, "network.yml", host_vars=own, cann_report_dir=tmp_path / "new/report", **inventory["vars"])
    printed = re.search(r"```text\n(.*?): /home", page, re.S)[1]
    assert printed in run.output


@pytest.mark.slow
def test_a_host_that_does_not_answer_leaves_the_others_checked_and_no_table(server, network, tmp_path):
    servers = [server(name, addresses(number)) for number, name in enumerate("abc", 1)]
    servers[0].host.write("/etc/ssh/authorized_keys", "")
    run = network(servers, ok=False, cann_network_gateway=GATEWAY)
    assert list(run.failures) == ["a"]
    assert "Hosts checked: 2 of 3. NPUs: 4. Pings answered: 4 of 4." in run.output
    assert "b, c: cann_network_gateway has no effect without cann_network_addresses" in run.output
    assert list(tmp_path.iterdir()) == []
