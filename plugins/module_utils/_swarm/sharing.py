"""Get a file from other hosts, and offer it to them."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Callable, Sequence

from .._base.detaching import detach
from .._base.locks import is_locked, locked
from .._base.pure.errors import CannError
from . import aria2, loopback
from .aria2 import Share
from .pure.bittorrent import FETCH_SECONDS, with_web_seed

STALL_SECONDS = 15
CONNECT_SECONDS = 3
HANDOVER_SECONDS = 3  # for the other hosts to get a relay's last pieces
_SOURCES_TRIED = 8


def fetch(share: Share, path: str, sources: Sequence[tuple[str, int]], others: Sequence[tuple[str, int]]) -> None:
    """Create `path` from hosts that seed or relay the file (`sources`), and from those that are getting it too."""
    with ThreadPoolExecutor(_SOURCES_TRIED) as pool:
        if not any(pool.map(_accepts, sources[-_SOURCES_TRIED:])):
            raise CannError("it cannot connect to the hosts that have them. Open cann_swarm_port and the next ports")
    _require_free_port(share)
    with _file_for_aria2(path) as data:
        with loopback.tracker([*sources, *others]) as url:
            options = [f"--bt-tracker={url}", "--bt-tracker-interval=1", f"--bt-stop-timeout={STALL_SECONDS}"]
            process = aria2.start(share, data, [*options, "--seed-time=0"])
            aria2.stop(process, after=FETCH_SECONDS)
        if process.returncode != 0:
            raise CannError("the hosts that had them stopped sending")
        # A copy, since nothing that aria2 could write may be verified and then run by root.
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as copy:
            shutil.copyfileobj(data, copy, 1 << 20)
            copy.truncate()  # only now: hosts that share a home may be reading the same file


def relay(share: Share, path: str, size: int) -> None:
    """Offer a file while the controller is still writing it. Return once other hosts can connect."""

    def pass_on() -> None:
        with loopback.web_seed(arriving, size) as url:
            own = share._replace(torrent=with_web_seed(share.torrent, url))
            process = aria2.start(own, data, ["--seed-ratio=0", "--split=1", "--max-tries=0"])
            while process.poll() is None and os.fstat(arriving.fileno()).st_size < size:
                time.sleep(0.1)
            aria2.stop(process, after=HANDOVER_SECONDS)
        deadline = time.monotonic() + STALL_SECONDS  # a killed process keeps its port for a moment
        while _accepts((share.address, share.port)) and time.monotonic() < deadline:
            time.sleep(0.02)

    if shutil.disk_usage(os.path.dirname(path)).free < 2 * size:  # our copy must not make the delivery fail
        raise CannError("it has no disk space for a second copy")
    _require_free_port(share)
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb") as arriving, _file_for_aria2(path) as data:
        fcntl.flock(arriving, fcntl.LOCK_EX | fcntl.LOCK_NB)  # on NFS, this needs a file that is open for writing
        detach(pass_on)
    _require_listening(share, lambda: is_locked(path))


def seed(share: Share, path: str) -> None:
    """Offer a complete file, also after it is deleted. Return once other hosts can connect."""
    with locked(path, lambda _step: None, STALL_SECONDS):  # until its relay has given up the port and its own copy
        _require_free_port(share)
    with open(path, "rb") as data:
        os.fchmod(data.fileno(), 0o644)  # its folder stays closed
        process = aria2.start(share, data, ["--bt-seed-unverified", "--seed-ratio=0"])
    try:
        _require_listening(share, lambda: process.poll() is None)
    except CannError:
        aria2.stop(process)
        raise


def _file_for_aria2(beside: str) -> IO[bytes]:
    data = tempfile.TemporaryFile(dir=os.path.dirname(beside))  # noqa: SIM115
    os.fchmod(data.fileno(), 0o666)  # it has no name, so only the holders of its descriptor can reach it
    return data


def _require_listening(share: Share, is_running: Callable[[], bool]) -> None:
    deadline = time.monotonic() + STALL_SECONDS
    while not _accepts((share.address, share.port)):
        if not is_running() or time.monotonic() > deadline:
            raise CannError("aria2 did not start. Check that `aria2c --version` lists BitTorrent")
        time.sleep(0.02)


def _require_free_port(share: Share) -> None:
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((share.address, share.port))
        except OSError as error:
            raise CannError(
                f"it cannot listen on port {share.port}: {error.strerror}. "
                "Check cann_swarm_port, and that cann_swarm_address is an IPv4 address of the host"
            ) from None


def _accepts(peer: tuple[str, int]) -> bool:
    with contextlib.suppress(OSError), socket.create_connection(peer, CONNECT_SECONDS):
        return True
    return False
