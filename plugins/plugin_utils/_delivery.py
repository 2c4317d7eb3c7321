"""Send a large file to a host: in pieces, from where the last try ended, and without SSH's compression."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from ansible import constants

from ..module_utils._model.errors import CannError
from ..module_utils._model.room import in_words
from ._remote import Remote

MIB = 1 << 20
PIECE_BYTES = 32 * MIB  # held in memory, once per fork
# Below this, a second login costs more than compression does.
OWN_CONNECTION_BYTES = 8 * MIB
PROGRESS_SECONDS = 10
_SSH_OPTIONS = ("ssh_args", "ssh_common_args", "ssh_extra_args", "sftp_extra_args", "scp_extra_args")


@contextlib.contextmanager
def uncompressed(connection: Any, size: int) -> Iterator[None]:
    """Packages are compressed already. Compression belongs to the master connection, and `-C` beats any option."""
    if connection.transport != "ssh" or size < OWN_CONNECTION_BYTES:
        yield
        return
    saved = {name: connection.get_option(name) for name in _SSH_OPTIONS}
    with tempfile.TemporaryDirectory(prefix="cann-") as folder:
        own = ["Compression=no", "ControlMaster=auto", "ControlPersist=3", f"ControlPath={folder}/ssh"]
        own += _fast_ciphers_first(connection)
        try:
            for name, value in saved.items():
                first = [word for option in own for word in ("-o", option)] if name == "ssh_args" else []
                connection.set_option(name, shlex.join(first + [w for w in shlex.split(value or "") if w != "-C"]))
            yield
        finally:
            for name, value in saved.items():
                connection.set_option(name, value)


def _fast_ciphers_first(connection: Any) -> list[str]:
    """Of those that the user's settings allow. CPUs do AES-GCM in hardware, but OpenSSH prefers ChaCha20."""
    arguments = [word for name in _SSH_OPTIONS[:3] for word in shlex.split(connection.get_option(name) or "")]
    command = [connection.get_option("ssh_executable"), *arguments, "-G", "--", connection.host]
    settings = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False).stdout
    allowed = (line.split(",") for line in re.findall(r"^ciphers (\S+)", settings, re.M))
    return [f"Ciphers={','.join(sorted(names, key=lambda name: '-gcm' not in name))}" for names in allowed]


class Delivery:
    def __init__(self, remote: Remote) -> None:
        self._remote, self._action = remote, remote.action
        become = self._action._connection.become
        # su takes its password from our input, and a connection without pipelining may drop the input.
        self._can_stream = self._action._connection.has_pipelining and (become is None or become.name != "su")
        self._last_report = time.monotonic()

    def send(self, path: str, name: str, destination: str, staged_bytes: int) -> None:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            for offset in range(staged_bytes // MIB * MIB, size, PIECE_BYTES):
                # An offset, not an append, so that a piece can be sent twice.
                write = f"umask 077; dd of={shlex.quote(destination)} bs={MIB} seek={offset // MIB} conv=notrunc"
                piece = os.pread(file.fileno(), PIECE_BYTES, offset)
                done = self._remote.reconnecting(partial(self._write_piece, write, piece))
                if done["rc"]:
                    raise CannError(f"{name} could not be written to {destination}: {done['stderr'] or done['stdout']}")
                if time.monotonic() - self._last_report > PROGRESS_SECONDS:
                    self._last_report = time.monotonic()
                    self._remote.say(f"deliver {name} ({in_words(offset + len(piece))} of {in_words(size)})")

    def _write_piece(self, write: str, piece: bytes) -> dict[str, Any]:
        action = self._action
        if self._can_stream:
            done = action._low_level_execute_command(write, in_data=piece)
            if not done["rc"] or "tty" not in done["stderr"]:
                return done
            self._can_stream = False  # sudo with requiretty
        folder = action._connection._shell.tmpdir or action._make_tmp_path()
        with tempfile.NamedTemporaryFile(dir=constants.DEFAULT_LOCAL_TMP) as local:
            local.write(piece)
            local.flush()
            uploaded = action._transfer_file(local.name, f"{folder.rstrip('/')}/piece")
        action._fixup_perms2([folder, uploaded], execute=False)
        return action._low_level_execute_command(f"{write} if={shlex.quote(uploaded)}")
