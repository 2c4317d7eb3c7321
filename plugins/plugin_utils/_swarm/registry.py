"""Who takes part in a task's swarm. Ansible's forks share it through their folder for this run."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from ansible.plugins.action import ActionBase

from ...module_utils._base.deletion import delete_if_empty
from ...module_utils._base.files import list_folder, read_text, write_text
from ...module_utils._base.locks import locked, try_lock
from ...module_utils._base.pure.errors import CannError
from ...module_utils._base.pure.text import digest_of
from .._once import scratch_path

_SENDING_SECONDS = 7 * 24 * 3600  # the fork that sends has limits of its own
# A host gets a file from others, or passes it on as it arrives from the controller, or has all of it.
FETCHING, RELAYING, SEEDING = "fetching", "relaying", "seeding"


class Source(NamedTuple):
    peer: str
    state: str


class Registry:
    def __init__(self, action: ActionBase) -> None:
        task = action._task
        key = digest_of(task.get_play()._uuid, task.get_path())[:16]
        self._folder = Path(scratch_path(f"swarm-{key}"))
        self._members_file = self._folder / "members.json"
        self.busy_folder = self._folder / "busy"  # it names the hosts that are in the task, and ends with the swarm

    @contextlib.contextmanager
    def attending(self, host: str, all_hosts: list[str]) -> Iterator[None]:
        """Surround a host's task, whatever its delivery. The last host to leave ends the swarm."""
        busy, done = self.busy_folder / digest_of(host), self._folder / "done" / digest_of(host)
        delete_if_empty(str(done))
        busy.mkdir(parents=True, exist_ok=True)
        try:
            yield
        finally:
            done.mkdir(parents=True, exist_ok=True)
            delete_if_empty(str(busy))
            if self._members_file.exists() and {*map(digest_of, all_hosts)} <= {*list_folder(str(done.parent))}:
                shutil.rmtree(self._folder, ignore_errors=True)

    def join(self, file: str, address: str, first_port: int) -> str:
        """Return this host's own address and port for a file. Hosts may have one address, and so never one port."""
        with self._members() as members:
            taken = {peer for peers in members.values() for peer in peers}
            peer = next(peer for n in range(len(taken) + 1) if (peer := f"{address}:{first_port + n}") not in taken)
            members.setdefault(file, {})[peer] = FETCHING
        return peer

    def set_state(self, file: str, peer: str, state: str) -> None:
        with self._members() as members:
            members[file][peer] = state

    def peers(self, file: str) -> tuple[list[Source], list[str]]:
        """Return those that offer the file, and those that are getting it from them."""
        states = self._read_members().get(file, {})
        sources = [Source(peer, state) for peer, state in states.items() if state != FETCHING]
        return sources, [peer for peer, state in states.items() if state == FETCHING]

    def wait_for_source(self, file: str, tried: set[Source]) -> IO[bytes] | None:
        """Return None once there is a new source. Or return the turn to be one, which lasts until it is closed."""
        turn = open(self._folder / f"{file}.lock", "wb")  # noqa: SIM115
        deadline = time.monotonic() + _SENDING_SECONDS
        while time.monotonic() < deadline:
            is_ours = try_lock(turn.fileno(), fcntl.LOCK_EX)
            if not tried.issuperset(self.peers(file)[0]):
                turn.close()
                return None
            if is_ours:
                return turn
            time.sleep(0.05)
        turn.close()
        raise CannError(f"The delivery to another host has not ended in {_SENDING_SECONDS} seconds. Run again.")

    def _read_members(self) -> dict[str, Any]:
        return json.loads(read_text(os.fspath(self._members_file)) or "{}")

    @contextlib.contextmanager
    def _members(self) -> Iterator[dict[str, Any]]:
        with locked(f"{self._members_file}.lock", lambda _step: None):
            members = self._read_members()
            yield members
            write_text(os.fspath(self._members_file), json.dumps(members))
