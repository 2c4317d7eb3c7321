"""Work that outlives the connection that started it.

A job is a detached process with a status file, which it keeps locked while it lives. The file's first byte is the
controller's order, and the rest is the job's progress or result. The controller deletes it once it has the result.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import signal
import threading
import time
from typing import Any, Callable

from .deletion import delete
from .detaching import detach, import_for_later
from .files import list_folder, read_text
from .locks import try_lock
from .pure.errors import CancelledError
from .results import failure

STATUS_BYTES = 16 << 10  # taken at the start, so that a full disk can still be reported
PROGRESS_SECONDS = 10
SAME_STEP_SECONDS = 60  # each call sends the module again, which adds up on a slow link
CONFIRM_SECONDS = 15  # a controller that answers later starts the job again, with what is left to do
CONFIRM, CANCEL = "confirm", "cancel"
_ORDERS = {CONFIRM: b"+", CANCEL: b"-"}
_NO_ORDER = b" "
_UNREAD_RESULT_SECONDS = 24 * 3600


def boot_id() -> str:
    """Return a text that changes when the host restarts."""
    return (read_text("/proc/sys/kernel/random/boot_id") or "").strip()


def boot_time() -> float:
    return time.time() - float((read_text("/proc/uptime") or "0").split()[0])  # conda's Python lacks CLOCK_BOOTTIME


class Progress:
    """The work's side of a job. Call it with the step that begins; that raises if the job is cancelled."""

    def __init__(self, descriptor: int, confirm_seconds: float = CONFIRM_SECONDS) -> None:
        self._descriptor, self._confirm_seconds, self._boot = descriptor, confirm_seconds, boot_id()

    def __call__(self, step: str) -> None:
        if self.is_cancelled():
            raise CancelledError(f"The run was cancelled before this step: {step}.")
        self._write(step)

    def is_cancelled(self) -> bool:
        return self._order() == _ORDERS[CANCEL]

    def confirm(self, step: str) -> None:
        """Wait until a controller says that it still wants this step, or raise CancelledError."""
        self._write(step, asks=True)
        deadline = time.monotonic() + self._confirm_seconds
        while self._order() == _NO_ORDER and time.monotonic() < deadline:
            time.sleep(0.01)
        if self._order() == _NO_ORDER:
            raise CancelledError(f"No controller confirmed this step: {step}.")
        self(step)

    def _order(self) -> bytes:
        return os.pread(self._descriptor, 1, 0)

    def _write(self, step: str, *, asks: bool = False) -> None:
        _write_status(self._descriptor, {"step": step, "asks": asks, "boot": self._boot})


class Job:
    """`call` is the module's `job` argument: a name, and later its folder, its last known step and perhaps an order.

    A cancelled job ends at its next step. An `interruptible` one ends at once, with the programs that it runs.
    """

    def __init__(self, folder: str, call: dict[str, Any], *, interruptible: bool = False) -> None:
        self._folder, self._path = folder, f"{folder}/{call['name']}"
        self._order, self._known_step, self._interruptible = call.get("order"), call.get("step"), interruptible
        self._confirm_seconds = call.get("confirm_seconds", CONFIRM_SECONDS)

    def is_started(self) -> bool:
        return bool(self._order) or os.path.exists(self._path)

    def run(self, work: Callable[[Progress], dict[str, Any]]) -> dict[str, Any]:
        """Start the work unless it is under way. Return its result, or after a while its progress."""
        return self.follow() if self.is_started() else self._follow(self._start(work))

    def follow(self) -> dict[str, Any]:
        try:
            descriptor = os.open(self._path, os.O_RDWR)
        except FileNotFoundError:
            return failure(CancelledError("The job is gone from the host. Run again."))
        if self._order:
            os.pwrite(descriptor, _ORDERS[self._order], 0)
        return self._follow(descriptor)

    def _follow(self, descriptor: int) -> dict[str, Any]:
        try:
            began = time.monotonic()
            while not try_lock(descriptor, fcntl.LOCK_SH):
                status = _read_status(descriptor)
                asks = bool(status.get("asks")) and os.pread(descriptor, 1, 0) == _NO_ORDER
                step = status.get("step", self._known_step or "working")
                patience = SAME_STEP_SECONDS if step == self._known_step else PROGRESS_SECONDS
                if asks or self._order == CANCEL or time.monotonic() - began > patience:
                    return {"running": step, "asks": asks, "job_folder": self._folder}
                time.sleep(0.01)
            status = _read_status(descriptor)
        finally:
            os.close(descriptor)
        return {**(status["result"] if "result" in status else _killed(status)), "job_file": self._path}

    def _start(self, work: Callable[[Progress], dict[str, Any]]) -> int:
        import_for_later()
        self._forget_dead_jobs()
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        own = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            fcntl.flock(own, fcntl.LOCK_EX)
            os.write(own, _NO_ORDER)
            Progress(own)("starting")
            followers = os.open(self._path, os.O_RDWR)
            detach(lambda: self._work(work, own))
        except OSError as error:
            delete(self._path)
            raise OSError(error.errno, error.strerror, self._folder) from None
        finally:
            os.close(own)
        return followers

    def _work(self, work: Callable[[Progress], dict[str, Any]], status: int) -> None:
        progress = Progress(status, self._confirm_seconds)
        if self._interruptible:
            _interrupt_when_cancelled(progress)
        try:
            _write_status(status, {"result": work(progress)})
        except Exception as error:
            os.ftruncate(status, STATUS_BYTES)
            _write_status(status, {"result": failure(error)})

    def _forget_dead_jobs(self) -> None:
        for name in list_folder(self._folder):
            with contextlib.suppress(FileNotFoundError), open(f"{self._folder}/{name}", "rb") as file:
                if try_lock(file.fileno(), fcntl.LOCK_SH):
                    status = _read_status(file.fileno())
                    stale = time.time() - os.fstat(file.fileno()).st_mtime > _UNREAD_RESULT_SECONDS
                    if stale or "step" in status or status.get("result", {}).get("error") == CancelledError.__name__:
                        delete(file.name)


def _killed(status: dict[str, Any]) -> dict[str, Any]:
    cause = "The run on the host was killed" if status.get("boot") == boot_id() else "The host restarted"
    message = f"{cause} during this step: {status.get('step')}. Run again to finish it."
    return {"failed": True, "changed": True, "msg": message}


def _interrupt_when_cancelled(progress: Progress) -> None:
    def stop(_number: int, _frame: object) -> None:
        raise CancelledError("The run was cancelled.")

    def watch() -> None:
        while not progress.is_cancelled():
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGUSR1)

    signal.signal(signal.SIGUSR1, stop)
    threading.Thread(target=watch, daemon=True).start()


def _write_status(descriptor: int, status: dict[str, Any]) -> None:
    data, done = json.dumps(status).encode().ljust(STATUS_BYTES - 1), 0
    while done < len(data):
        done += os.pwrite(descriptor, data[done:], 1 + done)


def _read_status(descriptor: int) -> dict[str, Any]:
    try:
        return json.loads(os.pread(descriptor, os.fstat(descriptor).st_size, 1))
    except ValueError:  # caught in the middle of a write
        return {}
