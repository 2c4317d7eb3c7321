"""Run aria2 for one file, with no rights, and only while the controller's session lives."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
from typing import IO, NamedTuple

from .._base.accounts import NOBODY, account_of
from .._base.process import SYSTEM_PATH

# The process group ends with the session, and with aria2.
_LEASH = '{ tail --pid="$0" -f /dev/null; kill -s KILL 0; } & "$@"; status=$?; trap "" TERM; kill 0; exit $status'
_OPTIONS = (
    "--no-conf",
    "--no-netrc",
    "--disable-ipv6",
    "--enable-dht=false",
    "--enable-dht6=false",
    "--bt-enable-lpd=false",
    "--enable-peer-exchange=false",
    "--file-allocation=none",
    "--allow-overwrite",
    "--auto-save-interval=0",
    "--quiet",
)


class Share(NamedTuple):
    torrent: bytes
    address: str
    port: int
    session: int  # the id of the process that the controller keeps alive

    def has_ended(self) -> bool:
        try:
            os.kill(self.session, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)  # and not only another account's
        return False


def start(share: Share, data: IO[bytes], options: list[str]) -> subprocess.Popen[bytes]:
    """Start aria2 on an open file. It gets no path, so it reaches no folder of ours and leaves nothing behind."""
    with tempfile.TemporaryFile() as torrent:
        torrent.write(share.torrent)
        torrent.flush()
        os.fchmod(torrent.fileno(), 0o444)
        files = [f"--torrent-file=/proc/self/fd/{torrent.fileno()}", "--dir=/proc/self/fd"]
        listening = [f"--index-out=1={data.fileno()}", f"--interface={share.address}", f"--listen-port={share.port}"]
        return subprocess.Popen(
            ["/bin/sh", "-c", _LEASH, str(share.session), "aria2c", *_OPTIONS, *files, *listening, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={"PATH": SYSTEM_PATH, "HOME": "/", "LC_ALL": "C"},
            pass_fds=(torrent.fileno(), data.fileno()),
            start_new_session=True,
            preexec_fn=account_of(NOBODY).switch_to if os.geteuid() == 0 else None,
        )


def stop(process: subprocess.Popen[bytes], after: float = 0) -> None:
    """End aria2, unless it ends by itself within `after` seconds."""
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(after)
    finally:
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
