"""An SSH session that lasts as long as the swarm and the controller do. A host listens only while it lives."""

from __future__ import annotations

import multiprocessing
import re
import select
import shlex
import subprocess
import time
from typing import IO, NamedTuple, cast

from ...module_utils._base.process import SYSTEM_PATH
from ...module_utils._base.pure.errors import CannError

SILENCE_SECONDS = 60  # a controller that loses power or its link cannot close the session
_ANSWER_SECONDS = 60
IDLE_SECONDS = 60  # a host that skips the task never says so, and no plugin of ours sees the end of a play
# `kill -0` also succeeds for a process that has died, until its parent has waited for it.
_HEARTBEAT = """
pid=$1 busy=$2 limit=$3 idle=0; shift 3
while kill -0 "$pid" && ! grep -qs "^State:.Z" "/proc/$pid/status" && [ -d "$busy" ] && [ "$idle" -lt "$limit" ]; do
    echo || exit
    sleep 1
    idle=$((idle + 1))
    for host in "$busy"/*; do [ ! -e "$host" ] || { idle=0; break; }; done
done | "$@"
"""
_ON_HOST = (
    f"PATH={SYSTEM_PATH}; command -v aria2c >/dev/null || {{ echo npuops-session none; exit; }};"
    f"echo npuops-session $$ $SSH_CONNECTION; while read -rt {SILENCE_SECONDS}; do :; done"
)


class Session(NamedTuple):
    pid: int  # on the host
    address: str  # at which the host accepted the connection


def open_session(ssh: list[str], busy_folder: str) -> Session:
    """Start a session that outlives this fork. It ends with ansible-playbook or the folder, or if that stays empty."""
    # Not getppid(): a fork outlives an ansible-playbook that is killed, and its parent is then one that never ends.
    controller = multiprocessing.parent_process() or multiprocessing.current_process()
    heartbeat = ["/bin/sh", "-c", _HEARTBEAT, "sh", str(controller.pid), busy_folder, str(IDLE_SECONDS)]
    command = [*heartbeat, *ssh, f"bash -c {shlex.quote(_ON_HOST)}"]
    keeper = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )
    text, deadline = b"", time.monotonic() + _ANSWER_SECONDS
    with cast(IO[bytes], keeper.stdout) as output:
        while not (answer := re.search(rb"npuops-session (.*)\n", text)):
            ready = select.select([output], [], [], max(deadline - time.monotonic(), 0))[0]
            if not ready or not (more := output.read(4096)):
                raise CannError("it did not accept a second SSH session")
            text += more
    words = answer[1].decode().split()
    if words == ["none"]:
        raise CannError("it has no aria2c. Install the package aria2")
    return Session(int(words[0]), "".join(words[3:4]))
