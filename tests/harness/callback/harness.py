"""Writes what happens in a play as JSON lines, for Run to read."""

import functools
import json
import os

from ansible.plugins.action import ActionBase
from ansible.plugins.callback import CallbackBase


def emit(**event):
    # One unbuffered append, since the workers write here too.
    with open(os.environ["CANN_TEST_EVENTS"], "ab", buffering=0) as file:
        file.write(json.dumps(event, default=str).encode() + b"\n")


def counted(execute):
    @functools.wraps(execute)
    def wrapper(self, module_name=None, *args, **kwargs):
        emit(event="module", name=module_name or self._task.action)
        return execute(self, module_name, *args, **kwargs)

    return wrapper


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "harness"
    CALLBACK_NEEDS_ENABLED = False

    def v2_playbook_on_start(self, playbook):
        # No callback sees the modules that an action plugin runs. Workers are forked later, and inherit this.
        ActionBase._execute_module = counted(ActionBase._execute_module)

    def _result(self, status, result):
        task, host = result._task, result._host.get_name()
        emit(event="result", host=host, task=task.name, action=task.action, status=status, result=result._result)

    def v2_runner_on_ok(self, result):
        self._result("ok", result)

    def v2_runner_on_skipped(self, result):
        self._result("skipped", result)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self._result("ignored" if ignore_errors else "failed", result)

    def v2_runner_on_unreachable(self, result):
        self._result("unreachable", result)

    def v2_playbook_on_stats(self, stats):
        emit(event="stats", hosts={host: stats.summarize(host) for host in stats.processed})
