"""Hosts behind a slow link: sharing among themselves, against sending to each."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tests.harness import Host, Network
from tests.harness.host import wait_until
from tests.playbooks.support import ROOT

from .bench import INSTALLER_STARTED, MIB, Bench, Row, faster, stop_at_installer, within

LINK_MEGABITS = 80  # the hosts' links are ten times as fast
PACKAGE_BYTES = 256 * MIB
STAGING = f"{ROOT}/.npuops/staging"  # a host that fetches from others has no named file there yet


class Measured(NamedTuple):
    seconds: float  # until the last host begins to install
    copies: float


def deliver(bench: Bench, count: int, delivery: str, *, kill_first: bool = False) -> Measured:
    """Time site.yml from its start until every host has the package and has verified it."""
    with Network() as network, contextlib.ExitStack() as stack:
        bench.play.node = network.node(LINK_MEGABITS)
        nodes = [network.node(10 * LINK_MEGABITS) for _ in range(count)]
        hosts = [stack.enter_context(Host(node=node, storage=bench.folder)) for node in nodes]
        for host in hosts:
            stop_at_installer(host)
        started = time.monotonic()
        run = bench.play.start(hosts, cann_delivery=delivery, cann_toolkit_components=["toolkit"])
        stack.callback(run.kill)
        if kill_first:
            wait_until(lambda: bench.play.node.sent_bytes > PACKAGE_BYTES / 2, "half a copy", 600)
            (first,) = (host for host in hosts if host.run(f"find {STAGING} -size +1M").stdout)
            first.node.run("ip link set eth0 down")
            hosts.remove(first)
        for host in hosts:
            wait_until(partial(host.exists, INSTALLER_STARTED), f"the installer on {host.name}", 1800)
        return Measured(time.monotonic() - started, bench.play.node.sent_bytes / PACKAGE_BYTES)


def swarm(bench: Bench) -> Iterator[Row]:
    bench.release(components=["toolkit"], payload_bytes=PACKAGE_BYTES)
    shared, direct = deliver(bench, 16, "swarm"), deliver(bench, 16, "direct")
    work = f"{PACKAGE_BYTES // MIB} MiB to 16 hosts behind {LINK_MEGABITS} Mbit/s, as a swarm"
    yield faster(work, shared.seconds, "direct", direct.seconds, 8)
    target = f"at most 1.3: {'met' if shared.copies <= 1.3 else 'MISSED'}"
    yield Row("Copies that the controller sends", f"{shared.copies:.2f}", f"direct {direct.copies:.1f}", "", target)
    for count, kill_first in ((4, False), (32, False), (16, True)):
        other = deliver(bench, count, "swarm", kill_first=kill_first)
        work = f"To {count} hosts{', the first killed midway' * kill_first} ({other.copies:.2f} copies)"
        yield within(work, other.seconds, "16 hosts", shared.seconds)


ALL = (swarm,)
