"""The controller's side of a swarm, with no host."""

import multiprocessing
import os
import signal
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.npuops.cann.plugins.module_utils._base.pure.errors import CannError
from ansible_collections.npuops.cann.plugins.plugin_utils._swarm import carrier, member, registry, session
from ansible_collections.npuops.cann.plugins.plugin_utils._swarm.parcel import Parcel

from tests.harness.host import wait_until

FORK = multiprocessing.get_context("fork")
GIB = 1 << 30


def new_carrier(hosts, delivery):
    variables = {"cann_delivery": delivery, "cann_swarm_port": 6881, "cann_swarm_address": None}
    return carrier.Carrier(SimpleNamespace(play_hosts=range(hosts)), variables)


@pytest.mark.parametrize(
    ("hosts", "size", "shareable", "mentions"),
    [(2, 2 * GIB, True, 1), (64, GIB // 32, True, 1), (1, 9 * GIB, True, 0), (8, 1000, True, 0), (8, GIB, False, 0)],
)
def test_a_large_direct_delivery_mentions_the_swarm(monkeypatch, hosts, size, shareable, mentions):
    tokens = []
    monkeypatch.setattr(carrier, "once", lambda token, _work: tokens.append(token))
    monkeypatch.setattr(carrier, "send_directly", lambda *_: None)
    new_carrier(hosts, "direct").carry([Parcel("path", "name", size, "sha256", "destination", 0, shareable)])
    assert len(tokens) == mentions


@pytest.mark.parametrize(("hosts", "delivery", "notices"), [(2, " Swarm", 1), (1, "swarm", 0), (2, "direct", 0)])
def test_a_host_that_downloads_says_once_why_it_does_not_share(hosts, delivery, notices):
    own = new_carrier(hosts, delivery)
    own.note_own_download()
    own.note_own_download()
    assert len(own.notices) == notices


@pytest.mark.parametrize("killed", ["before", "after"])
def test_a_session_ends_with_a_killed_controller_that_nobody_waits_for(tmp_path, killed):
    ready, ended = tmp_path / "ready", tmp_path / "ended"
    ssh = ["sh", "-c", f"echo npuops-session 1; cat >/dev/null; touch {ended}"]

    def work(parent):
        if killed == "before":
            ready.touch()
            wait_until(lambda: os.getppid() != parent, "the controller's death")
        session.open_session(ssh, str(tmp_path))
        ready.touch()

    def control():
        FORK.Process(target=work, args=(os.getpid(),)).start()
        time.sleep(600)

    controller = FORK.Process(target=control)
    controller.start()
    try:
        wait_until(ready.exists, "the fork")
        assert not ended.exists()
        os.kill(controller.pid, signal.SIGKILL)
        wait_until(ended.exists, "the session to end")
        assert "zombie" in Path(f"/proc/{controller.pid}/status").read_text()
    finally:
        controller.kill()
        controller.join()
        tmp_path.rename(f"{tmp_path}-over")  # ends a session that has failed to end


def test_a_session_ends_when_no_host_is_in_the_task(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "IDLE_SECONDS", 1)
    busy, ended = tmp_path / "busy [1]", tmp_path / "ended"
    (busy / "host").mkdir(parents=True)
    session.open_session(["sh", "-c", f"echo npuops-session 1; cat >/dev/null; touch {ended}"], str(busy))
    time.sleep(2.5)
    assert not ended.exists()
    (busy / "host").rmdir()
    wait_until(ended.exists, "the session to end")


class Swarm:
    """Members whose hosts answer as a test says. `sent` names those that got the file from the controller."""

    def __init__(self, tmp_path, monkeypatch):
        monkeypatch.setattr(registry, "scratch_path", lambda name: tmp_path / name)
        monkeypatch.setattr(member, "once", lambda _token, _work: {"torrent": ""})
        monkeypatch.setattr(member, "send_directly", self._send)
        monkeypatch.setattr(member.Member, "_open_session", lambda _self: session.Session(1, ""))
        task = SimpleNamespace(get_play=lambda: SimpleNamespace(_uuid=1), get_path=str)
        self.registry = registry.Registry(SimpleNamespace(_task=task))
        self.sent, self.fetches, self.warnings, self.while_sending = [], [], [], lambda _paused: None

    def bring(self, name, fetch_works=lambda: True):
        def job(_module, arguments, _seconds):
            if "sources" not in arguments:
                return {}
            self.fetches.append(name)
            return {} if fetch_works() else {"failed": True, "msg": "stalled"}

        remote = SimpleNamespace(job=job, say=len, host=name)
        own = member.Member(remote, self.registry, name, 6881, self.warnings.append)
        own.bring(Parcel("path", "name", GIB, "sha256", "destination", 0, shareable=True))

    def _send(self, remote, _parcels, paused=None):
        self.sent.append(remote.host)
        meanwhile, self.while_sending = self.while_sending, lambda _paused: None
        meanwhile(paused)


@pytest.fixture
def swarm(tmp_path, monkeypatch):
    return Swarm(tmp_path, monkeypatch)


def test_a_host_fetches_while_the_first_is_still_receiving(swarm):
    swarm.while_sending = lambda _paused: swarm.bring("b")
    swarm.bring("a")
    assert (swarm.sent, swarm.fetches, swarm.warnings) == (["a"], ["b"], [])


def test_a_failed_fetch_waits_for_a_delivery_that_goes_on(swarm):
    second = threading.Thread(target=swarm.bring, args=("b", iter([False, True]).__next__))

    def meanwhile(_paused):
        second.start()
        wait_until(lambda: swarm.fetches, "the first fetch")
        second.join(0.3)

    swarm.while_sending = meanwhile
    swarm.bring("a")
    second.join()
    assert (swarm.sent, swarm.fetches, swarm.warnings) == (["a"], ["b", "b"], [])


def test_one_host_takes_over_from_a_delivery_that_stalls(swarm):
    def meanwhile(paused):
        paused()
        swarm.bring("b", lambda: False)
        swarm.bring("c")

    swarm.while_sending = meanwhile
    swarm.bring("a")
    assert (swarm.sent, swarm.fetches, swarm.warnings) == (["a", "b"], ["b", "c"], ["stalled"])


def test_a_host_that_can_never_fetch_stops_trying(swarm):
    swarm.bring("a")
    others = iter("cdefgh")
    swarm.bring("b", lambda: swarm.bring(next(others)))
    assert (swarm.sent, swarm.fetches.count("b"), swarm.warnings) == (["a", "b"], 2, ["stalled"])


def test_the_wait_for_another_hosts_delivery_has_a_limit(swarm, monkeypatch):
    monkeypatch.setattr(registry, "_SENDING_SECONDS", 0.2)
    swarm.registry.join("sha256", "a", 6881)
    with swarm.registry.wait_for_source("sha256", set()), pytest.raises(CannError, match="has not ended"):
        swarm.bring("b")
