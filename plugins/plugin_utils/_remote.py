"""Call a host in a way that outlasts a dropped connection."""

from __future__ import annotations

import contextlib
import posixpath
import re
import shlex
import time
import uuid
from collections.abc import Callable
from typing import Any, TypeVar

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._base.jobs import CANCEL, CONFIRM, CONFIRM_SECONDS
from ..module_utils._base.locks import WAIT_SECONDS
from ..module_utils._base.pure.errors import CancelledError, CannError

RECONNECT_SECONDS = 120
STEP_SECONDS = WAIT_SECONDS + 600  # a job ends its own waits; this is for one that is stuck in the kernel
PROGRESS_SECONDS = 10
_NEVER_CONNECTED = re.compile(r"connect to host|resolve hostname|banner exchange", re.I)
# Another try would only lock the account, or have the controller banned.
_REFUSED = re.compile(r"Permission denied|Host key|authenticat|incorrect (user|pass)|Invalid/incorrect", re.I)

Result = TypeVar("Result")


class Remote:
    def __init__(self, action: ActionBase, task_vars: dict[str, Any]) -> None:
        self.action, self._task_vars = action, task_vars
        self.host, self.play_hosts = task_vars["inventory_hostname"], task_vars["ansible_play_hosts"]
        self._started = self._last_progress = time.monotonic()
        self._reached = False
        self._confirm_seconds = CONFIRM_SECONDS

    def say(self, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        text = "working" if self.action._task.no_log else text
        Display().display(f"{self.host}: {text} [{minutes}:{seconds:02}]")

    def progress(self, text: str) -> None:
        """Say how a long step stands, but only now and then."""
        if time.monotonic() - self._last_progress > PROGRESS_SECONDS:
            self._last_progress = time.monotonic()
            self.say(text)

    def reconnecting(self, call: Callable[[], Result]) -> Result:
        """Make a call, and again while the connection is down. It must be safe to repeat."""
        deadline, pause = time.monotonic() + RECONNECT_SECONDS, 0.5
        while True:
            try:
                result = call()
            except AnsibleConnectionFailure as error:
                first_failure = pause == 0.5 and not _NEVER_CONNECTED.search(str(error))
                if (
                    _REFUSED.search(_last_words(error))
                    or time.monotonic() > deadline
                    or not (self._reached or first_failure)
                ):
                    raise
                self.say("the connection dropped; connecting again")
                time.sleep(pause)
                pause = min(pause * 2, 15)
            else:
                self._reached = True
                return result

    def module(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return self.reconnecting(lambda: self._execute(f"npuops.cann.{name}", arguments))

    def run_action(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Run one of Ansible's own actions, such as `package`, for this host."""
        action, task = self.action, self.action._task.copy()
        task.args = dict(arguments)
        other = action._shared_loader_obj.action_loader.get(
            name,
            task=task,
            connection=action._connection,
            play_context=action._play_context,
            loader=action._loader,
            templar=action._templar,
            shared_loader_obj=action._shared_loader_obj,
        )
        return self.reconnecting(lambda: other.run(task_vars=self._task_vars))

    def builtin_module(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return self.reconnecting(lambda: self._execute(f"ansible.builtin.{name}", arguments))

    def job(self, name: str, arguments: dict[str, Any], step_seconds: float = STEP_SECONDS) -> dict[str, Any]:
        """Call a module that detaches its work, and again until that work has a result."""
        call: dict[str, Any] = {"name": uuid.uuid4().hex, "confirm_seconds": self._confirm_seconds}
        since = time.monotonic()
        try:
            while "running" in (result := self.module(name, {**arguments, "job": call})):
                step, order = result["running"], CONFIRM if result["asks"] else None
                if step != call.get("step"):
                    since = time.monotonic()
                elif time.monotonic() - since > step_seconds:
                    raise CannError(f"This step has not ended in {step_seconds:g} seconds: {step}. Check the host.")
                call = {**call, "folder": result["job_folder"], "step": step, "order": order}
                if not result["asks"]:
                    self.say(step)
        except AnsibleConnectionFailure:
            raise
        except BaseException:  # Ctrl-C, or the task's timeout
            with contextlib.suppress(Exception):
                self._execute(f"npuops.cann.{name}", {**arguments, "job": {**call, "order": CANCEL}})
            raise
        if result.get("error") == CancelledError.__name__:  # this host or its link is slow
            self._confirm_seconds = RECONNECT_SECONDS
        if "job_file" in result:
            self._acknowledge(result.pop("job_file"))
        return result

    def _execute(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return self.action._execute_module(name, dict(arguments), task_vars=self._task_vars)

    def _acknowledge(self, path: str) -> None:
        """Delete a result that has arrived. If that fails, a later job does it."""
        command = f"rm -f {shlex.quote(path)}; rmdir {shlex.quote(posixpath.dirname(path))}"
        with contextlib.suppress(AnsibleConnectionFailure):
            self.action._low_level_execute_command(command)


def _last_words(error: Exception) -> str:
    """With -vvvv, ssh also tells of each way to log in that it has tried before it got in."""
    return "\n".join(line for line in str(error).splitlines() if not re.match(r"debug\d|Authenticated to", line))
