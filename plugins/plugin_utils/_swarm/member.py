"""One host in a swarm: it gets each file from the hosts that have it, or else from the controller."""

from __future__ import annotations

import secrets
from base64 import b64encode
from collections.abc import Callable
from typing import IO, Any

from ...module_utils._base.pure.errors import CannError
from ...module_utils._swarm.pure.bittorrent import FETCH_SECONDS, make_torrent
from .._once import once
from .._remote import STEP_SECONDS, Remote
from .._transfer.connection import BULK_BYTES, fast_connection
from .parcel import Parcel, send_directly
from .registry import RELAYING, SEEDING, Registry, Source
from .session import Session, open_session

_TRIES = 2  # with hosts that have all of the file; the second is for one that died


class Member:
    def __init__(
        self, remote: Remote, registry: Registry, address: str | None, first_port: int, warn: Callable[[str], None]
    ) -> None:
        """Raise if the host cannot take part."""
        self._remote, self._registry, self._first_port, self._warn = remote, registry, first_port, warn
        self._session = self._open_session()
        self._address = (address or self._session.address).strip()

    def bring(self, parcel: Parcel) -> None:
        """Put the parcel at its destination."""
        registry, file = self._registry, parcel.sha256
        peer = registry.join(file, self._address, self._first_port)
        torrent = once(f"torrent-{file}", lambda: _describe(parcel.path))
        arguments = {"path": parcel.destination, "peer": peer, **torrent}
        tried: set[Source] = set()
        problem, failures = None, 0
        while failures < _TRIES:
            if turn := registry.wait_for_source(file, tried):
                with turn:
                    self._receive_and_share(parcel, arguments, turn)
                break
            sources, others = registry.peers(file)
            self._remote.say(f"get {parcel.name} from other hosts")
            peers = {"sources": [each.peer for each in sources], "others": [each for each in others if each != peer]}
            problem = self._share(file, arguments | peers, SEEDING)
            if not problem:
                return
            # A relay also stops when the controller's link does, so its failure does not count.
            failures += any(each.state == SEEDING and each not in tried for each in sources)
            tried.update(sources)
        else:
            send_directly(self._remote, [parcel])
        if problem:
            self._warn(problem)

    def _receive_and_share(self, parcel: Parcel, arguments: dict[str, Any], turn: IO[bytes]) -> None:
        """Get the file from the controller. If that stalls, another host may have the turn."""
        if parcel.size >= BULK_BYTES:  # a small file is there sooner than a relay
            self._share(parcel.sha256, {**arguments, "arriving_bytes": parcel.size}, RELAYING)
        send_directly(self._remote, [parcel], paused=turn.close)
        if problem := self._share(parcel.sha256, arguments, SEEDING):
            self._warn(problem)

    def _share(self, file: str, arguments: dict[str, Any], state: str) -> str | None:
        """Call the host, which is then in `state`. Return why that failed."""
        result = self._call(arguments)
        if result.get("session_ended"):  # its connection has dropped
            try:
                self._session = self._open_session()
            except CannError as error:
                return str(error)
            result = self._call(arguments)
        if result.get("failed") or result.get("session_ended"):
            return result.get("msg", "its second SSH session does not stay open")
        if result.get("not_seeding"):
            self._warn(result["not_seeding"])
        else:
            self._registry.set_state(file, arguments["peer"], state)
        return None

    def _call(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self._remote.job("cann_swarm", {**arguments, "session": self._session.pid}, FETCH_SECONDS + STEP_SECONDS)

    def _open_session(self) -> Session:
        with fast_connection(self._remote) as ssh:
            if not ssh:
                raise CannError("it needs Ansible's own ssh connection, and a second login")
            return open_session(ssh, str(self._registry.busy_folder))


def _describe(path: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        return {"torrent": b64encode(make_torrent(file, secrets.token_hex(16))).decode()}
