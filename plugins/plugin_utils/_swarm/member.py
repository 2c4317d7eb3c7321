"""One host in a swarm: it gets each file from the hosts that have it, or else from the controller."""

from __future__ import annotations

import contextlib
import secrets
import time
from base64 import b64encode
from collections.abc import Callable
from typing import IO, Any

from ...module_utils._swarm.pure.bittorrent import make_torrent
from .._once import once
from .._remote import Remote
from .parcel import Parcel, send_directly
from .registry import FETCHING, RELAYING, SEEDING, Registry
from .session import Session

_TRIES = 2  # the second is for a first host that died


class Member:
    def __init__(
        self, remote: Remote, registry: Registry, session: Session, first_port: int, warn: Callable[[str], None]
    ) -> None:
        self._remote, self._registry, self._session = remote, registry, session
        self._first_port, self._warn = first_port, warn

    def bring(self, parcel: Parcel) -> None:
        """Put the parcel at its destination."""
        registry, file = self._registry, parcel.sha256
        peer = registry.join(file, self._session.address, self._first_port)
        torrent = once(f"torrent-{file}", lambda: _describe(parcel.path))
        arguments = {"path": parcel.destination, "peer": peer, "session": self._session.pid, **torrent}
        tried: dict[str, str] = {}
        problem, failures = None, 0
        while failures < _TRIES:
            turn = registry.take_turn_to_send(file)
            with turn or contextlib.nullcontext():
                states = registry.states(file)
                sources = {each: state for each, state in states.items() if state != FETCHING}
                untried = {state for each, state in sources.items() if tried.get(each) != state}
                if turn and not untried:
                    self._receive_and_share(parcel, arguments, turn)
                    break
            if not untried:  # the delivery to another host has limits of its own
                time.sleep(0.05)
                continue
            self._remote.say(f"get {parcel.name} from other hosts")
            others = [each for each in states if each not in sources and each != peer]
            problem = self._share(file, {**arguments, "sources": list(sources), "others": others}, SEEDING)
            if not problem:
                return
            tried = sources
            failures += SEEDING in untried  # a relay also stops when the controller's link does
        else:
            send_directly(self._remote, [parcel])
        if problem:
            self._warn(problem)

    def _receive_and_share(self, parcel: Parcel, arguments: dict[str, Any], turn: IO[bytes]) -> None:
        """Get the file from the controller. If that stalls, another host may have the turn."""
        self._share(parcel.sha256, {**arguments, "arriving_bytes": parcel.size}, RELAYING)
        send_directly(self._remote, [parcel], paused=turn.close)
        if problem := self._share(parcel.sha256, arguments, SEEDING):
            self._warn(problem)

    def _share(self, file: str, arguments: dict[str, Any], state: str) -> str | None:
        """Call the host, which is then in `state`. Return why that failed."""
        result = self._remote.module("cann_swarm", arguments)
        if result.get("failed"):
            return result["msg"]
        if result.get("not_seeding"):
            self._warn(result["not_seeding"])
        else:
            self._registry.set_state(file, arguments["peer"], state)
        return None


def _describe(path: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        return {"torrent": b64encode(make_torrent(file, secrets.token_hex(16))).decode()}
