"""Choose how files reach a host: from the controller, or from the other hosts."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ansible.utils.display import Display

from ...module_utils._base.pure.errors import CannError
from ...module_utils._base.pure.options import choice
from ...module_utils._base.pure.text import format_size
from .._once import once
from .._remote import Remote
from .member import Member
from .parcel import Parcel, send_directly
from .registry import Registry

MENTION_BYTES = 1 << 30  # a direct delivery mentions the swarm if that would spare the controller this much
_LAST_PORT = 65000  # leaves a port for each file


class Carrier:
    def __init__(self, remote: Remote, variables: dict[str, Any]) -> None:
        self._remote, self._address, self._port = remote, variables["cann_swarm_address"], variables["cann_swarm_port"]
        self._as_swarm = choice(variables, "cann_delivery", {"direct": False, "swarm": True})
        if not 1024 <= self._port <= _LAST_PORT:
            raise CannError(f"cann_swarm_port is {self._port}. Give a port from 1024 to {_LAST_PORT}.")
        self.notices: list[str] = []

    def carry(self, parcels: list[Parcel]) -> None:
        """Put each parcel, complete, at its destination. The host verifies it afterwards."""
        shareable = [parcel for parcel in parcels if parcel.shareable and len(self._remote.play_hosts) > 1]
        if not self._as_swarm:
            self._mention_swarm(sum(parcel.size for parcel in shareable))
        elif shareable and (member := self._member):
            for parcel in shareable:
                member.bring(parcel)
            parcels = [parcel for parcel in parcels if not parcel.shareable]
        send_directly(self._remote, parcels)

    def note_own_download(self) -> None:
        """Say why the swarm is not used for a package that the host has downloaded itself."""
        if self._as_swarm and len(self._remote.play_hosts) > 1:
            self._warn("it downloads them itself. With cann_download_on: controller, each is downloaded once")

    @cached_property
    def _member(self) -> Member | None:
        """Join the swarm, at the first file that can be shared."""
        try:
            return Member(self._remote, Registry(self._remote.action), self._address, self._port, self._warn)
        except CannError as error:
            self._warn(str(error))
            return None

    def _warn(self, problem: str) -> None:
        notice = f"The host could not share packages in the swarm: {problem}."
        if notice not in self.notices:
            self.notices.append(notice)

    def _mention_swarm(self, size: int) -> None:
        count = len(self._remote.play_hosts)
        if size * (count - 1) >= MENTION_BYTES:
            text = (
                f"The controller sends up to {format_size(size)} to each of {count} hosts. "
                "With cann_delivery: swarm it sends each file once, and the hosts share it."
            )
            once("swarm-mentioned", lambda: Display().display(text) or {})
