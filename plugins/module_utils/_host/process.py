"""Run a program under an environment that we build, with limits, and never leave it behind."""

from __future__ import annotations

import os
import shutil
import subprocess
import threading
from typing import IO, NamedTuple, Sequence

from .accounts import Account, current_account

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
MAX_OUTPUT_BYTES = 32 << 20
# The program's whole process group is killed when our end of the pipe closes, which it also does if we are killed.
_LEASH = 'exec 3<&0 </dev/null; { read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 & exec "$@" 3<&-'
_NETWORK_VARIABLES = ("http_proxy", "https_proxy", "no_proxy", "ssl_cert_file", "requests_ca_bundle")


class Finished(NamedTuple):
    rc: int
    output: str  # stdout and stderr together
    stopped: str | None  # why we ended it
    timed_out: bool

    def error_lines(self, count: int = 8) -> str:
        lines = [line.strip()[:400] for line in self.output.splitlines() if line.strip()]
        errors = [line for line in lines if "error" in line.lower() or "No space left" in line]
        return "\n".join(list(dict.fromkeys(errors))[:count] or list(dict.fromkeys(lines[-count:])))


def find_program(name: str, path: str = SYSTEM_PATH) -> str | None:
    return shutil.which(name, path=path)


def network_variables() -> dict[str, str]:
    """What a package manager needs from the play's `environment:` to reach its mirror."""
    return {
        name: value
        for name, value in os.environ.items()
        if name.lower() in _NETWORK_VARIABLES or name.startswith("PIP_")
    }


def run(
    argv: Sequence[str],
    *,
    env: dict[str, str] | None = None,
    account: Account | None = None,
    cwd: str = "/",
    timeout: float = 60,
    log: str | None = None,
) -> Finished:
    """No terminal and no input, so no prompt can wait. `env` adds to a clean environment."""
    account = account or current_account()
    clean = {"PATH": SYSTEM_PATH, "HOME": account.home, "USER": account.name, "LOGNAME": account.name, "LC_ALL": "C"}
    child = subprocess.Popen(
        ["/bin/sh", "-c", _LEASH, "sh", *argv],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        cwd=cwd,
        env={**clean, **(env or {})},
        start_new_session=True,
        preexec_fn=account.become if account.uid != os.geteuid() else None,
    )
    leash: IO[bytes] = child.stdin  # type: ignore[assignment]
    output = bytearray()
    reader = threading.Thread(target=_collect, args=(child.stdout, output, leash, log), daemon=True)
    reader.start()
    overdue = threading.Event()

    def stop() -> None:
        overdue.set()
        leash.close()
        child.kill()

    timer = threading.Timer(timeout, stop)
    timer.start()
    rc = child.wait()
    timer.cancel()
    leash.close()
    reader.join(2)  # a daemon that left the group may hold the pipe for ever
    stopped = None
    if len(output) > MAX_OUTPUT_BYTES:
        stopped = f"printed over {MAX_OUTPUT_BYTES >> 20} MiB, as a prompt that nobody answers does"
    elif overdue.is_set():
        stopped = f"did not end within {timeout:g} seconds"
    return Finished(rc, output.decode(errors="replace"), stopped, overdue.is_set())


def _collect(pipe: IO[bytes], output: bytearray, leash: IO[bytes], log: str | None) -> None:
    with pipe:
        for chunk in iter(lambda: pipe.read(1 << 16), b""):
            output += chunk
            if len(output) > MAX_OUTPUT_BYTES:
                leash.close()
                return
            try:
                if log:
                    with open(log, "ab") as file:
                        file.write(chunk)
            except OSError:  # on a full disk the output still reaches the error message
                log = None
