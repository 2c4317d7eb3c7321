"""Call a host in a way that outlasts a dropped connection."""

from __future__ import annotations

import re
import time
import uuid
from collections.abc import Callable
from typing import Any, TypeVar

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

RECONNECT_SECONDS = 120
_NEVER_CONNECTED = re.compile(r"connect to host|resolve hostname|Permission denied|Host key|banner exchange", re.I)

Result = TypeVar("Result")


class Remote:
    def __init__(self, action: ActionBase, task_vars: dict[str, Any]) -> None:
        self.action, self._task_vars = action, task_vars
        self.host = task_vars["inventory_hostname"]
        self._started = time.monotonic()
        self._reached = False

    def say(self, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        Display().display(f"{self.host}: {text} [{minutes}:{seconds:02}]")

    def reconnecting(self, call: Callable[[], Result]) -> Result:
        """`call` must be safe to repeat."""
        deadline, pause = time.monotonic() + RECONNECT_SECONDS, 0.5
        while True:
            try:
                result = call()
            except AnsibleConnectionFailure as error:
                first_failure = pause == 0.5 and not _NEVER_CONNECTED.search(str(error))
                if time.monotonic() > deadline or not (self._reached or first_failure):
                    raise
                self.say("the connection dropped; connecting again")
                time.sleep(pause)
                pause = min(pause * 2, 15)
            else:
                self._reached = True
                return result

    def module(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return self.reconnecting(
            lambda: self.action._execute_module(f"npuops.cann.{name}", dict(arguments), task_vars=self._task_vars)
        )

    def job(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Call a module that detaches its work, and again until that work has a result."""
        arguments = {**arguments, "job": uuid.uuid4().hex}
        while True:
            result = self.module(name, arguments)
            if "running" not in result:
                return result
            self.say(result["running"])
