"""Send a large file to a host, from where the last try ended."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

from ansible import constants
from ansible.utils.display import Display

from ...module_utils._base.pure.errors import CannError
from ...module_utils._base.pure.text import format_size
from .._remote import Remote
from .connection import BULK_BYTES, fast_connection, passes_input

MIB = 1 << 20
PIECE_BYTES = 32 * MIB  # held in memory, once per fork
PAUSE_SECONDS = 15
STALL_SECONDS = 120


@contextlib.contextmanager
def delivering(remote: Remote, size: int) -> Iterator[Delivery]:
    with fast_connection(remote, size) as ssh:
        yield Delivery(remote, ssh)


class Delivery:
    def __init__(self, remote: Remote, ssh: list[str] | None) -> None:
        self._remote, self._action = remote, remote.action
        become = self._action._connection.become
        if become and become.get_option("become_user") == self._action._get_remote_user():
            become = None  # as in Ansible's own calls
        self._become = become
        # Only Ansible can answer a prompt for a password.
        self._ssh = ssh if become is None or (become.name == "sudo" and not become.get_option("become_pass")) else None
        # su takes its password from our input. A pipe spares the login account's home, which may be small.
        connection = self._action._connection
        self._can_pipe = connection.has_pipelining and (
            self._action._is_pipelining_enabled("new")
            or ((become is None or become.name == "sudo") and passes_input(connection))
        )

    def send(
        self, path: str, name: str, destination: str, staged_bytes: int, paused: Callable[[], object] = bool
    ) -> None:
        """`paused` is called while nothing has been sent for PAUSE_SECONDS."""
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            report = partial(self._report, name, size)
            if self._ssh and size - staged_bytes >= BULK_BYTES:
                staged_bytes = self._stream(self._ssh, file, destination, report, paused)
                if staged_bytes == size:
                    return
            for offset in range(staged_bytes // MIB * MIB, size, PIECE_BYTES):
                piece = os.pread(file.fileno(), PIECE_BYTES, offset)
                done = self._remote.reconnecting(partial(self._write_piece, _write_at(destination, offset), piece))
                if done["rc"]:
                    raise CannError(f"{name} could not be written to {destination}: {done['stderr'] or done['stdout']}")
                report(offset + len(piece))

    def _stream(
        self,
        ssh: list[str],
        file: IO[bytes],
        destination: str,
        report: Callable[[int], None],
        paused: Callable[[], object],
    ) -> int:
        """ssh reads the file itself, for as long as each try gets further. Returns how much has arrived."""
        before = -1
        while (arrived := self._remote.reconnecting(partial(self._size_of, destination))) > before:
            before = arrived
            command = [*ssh, self._as_becoming(_write_at(destination, file.seek(arrived // MIB * MIB)))]
            Display().vvv(f"SSH: EXEC {shlex.join(command)}", host=self._remote.host)
            if _feed(command, file, report, paused) == 0:
                return file.tell()
        return arrived

    def _size_of(self, destination: str) -> int:
        """Asking through Ansible also opens the connection."""
        answer = self._action._low_level_execute_command(f"stat -c npuops-size=%s {shlex.quote(destination)}")
        size = re.search(r"npuops-size=(\d+)", answer["stdout"])
        return int(size[1]) if size else 0

    def _as_becoming(self, command: str) -> str:
        if self._become:
            command = self._become.build_become_command(command, self._action._connection._shell)
        return f"/bin/sh -c {shlex.quote(command)}"

    def _write_piece(self, write: str, piece: bytes) -> dict[str, Any]:
        action = self._action
        if self._can_pipe:
            done = action._low_level_execute_command(write, in_data=piece)
            if not done["rc"] or "tty" not in done["stderr"]:
                return done
            self._can_pipe = False  # sudo with requiretty
        folder = action._connection._shell.tmpdir or action._make_tmp_path()
        with tempfile.NamedTemporaryFile(dir=constants.DEFAULT_LOCAL_TMP) as local:
            local.write(piece)
            local.flush()
            uploaded = action._transfer_file(local.name, f"{folder.rstrip('/')}/piece")
        action._fixup_perms2([folder, uploaded], execute=False)
        return action._low_level_execute_command(f"{write} if={shlex.quote(uploaded)}")

    def _report(self, name: str, size: int, sent: int) -> None:
        self._remote.progress(f"deliver {name} ({format_size(sent)} of {format_size(size)})")


def _feed(command: list[str], file: IO[bytes], report: Callable[[int], None], paused: Callable[[], object]) -> int:
    """The command moves our position in the file. Its errors are left for the pieces to meet again, and to tell."""
    sender = subprocess.Popen(command, stdin=file, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        position, since = file.tell(), time.monotonic()
        while time.monotonic() - since < STALL_SECONDS:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return sender.wait(1)
            if file.tell() != position:
                position, since = file.tell(), time.monotonic()
            elif time.monotonic() - since > PAUSE_SECONDS:
                paused()
            report(position)
        return 1
    finally:
        sender.kill()


def _write_at(destination: str, offset: int) -> str:
    """An offset, not an append, so that the same bytes can be sent twice."""
    return f"umask 077; dd of={shlex.quote(destination)} bs={MIB} seek={offset // MIB} conv=notrunc"
