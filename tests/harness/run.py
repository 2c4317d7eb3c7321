"""One run of ansible-playbook."""

import contextlib
import json
import os
import select
import signal
import subprocess
import time
from pathlib import Path


class Run:
    """Starts when made. `rc` and `seconds` are None until wait() or kill(); the rest can be read at any time."""

    def __init__(self, command, cwd, env, folder):
        self.rc = self.seconds = None
        self._started = time.monotonic()
        self._folder = folder
        (folder / "events").touch()
        own = {"CANN_TEST_EVENTS": str(folder / "events"), "ANSIBLE_SSH_CONTROL_PATH_DIR": str(folder / "cp")}
        with (folder / "output").open("w") as output:
            self._process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env | own,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def wait(self, timeout=300):
        try:
            self._await_end(timeout)
            self.rc = self._process.wait(0)
            self.seconds = self.seconds or time.monotonic() - self._started
        except subprocess.TimeoutExpired:
            self.kill()
            raise TimeoutError(f"the play took more than {timeout} s:\n{self.output}") from None
        # Each run logs in afresh, and leaves no ssh behind.
        for socket in (self._folder / "cp").glob("*"):
            subprocess.run(["ssh", "-F", "none", "-S", socket, "-O", "exit", "unused"], capture_output=True)
        return self

    def _await_end(self, timeout):
        """With a time limit Popen.wait polls, and would add up to 50 ms to `seconds`."""
        if self._process.poll() is None:
            with open(os.pidfd_open(self.pid)) as ended:
                select.select([ended], [], [], timeout)

    def kill(self):
        """End it at once, with its workers and connections, as if the controller had lost power."""
        if self._process.poll() is None:
            for pid in _stop_tree(self._process.pid):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        return self.wait()

    @property
    def pid(self):
        return self._process.pid

    @property
    def output(self):
        return (self._folder / "output").read_text()

    @property
    def stats(self):
        """{host name: {ok, changed, failures, unreachable, skipped, rescued, ignored}}"""
        return {host: counts for event in self._events("stats") for host, counts in event["hosts"].items()}

    @property
    def changed(self):
        return sum(counts["changed"] for counts in self.stats.values())

    @property
    def results(self):
        """{host name: [each task's result, with its `task`, `action` and `status` added]}"""
        results = {}
        for event in self._events("result"):
            added = {key: event[key] for key in ("task", "action", "status")}
            results.setdefault(event["host"], []).append(added | event["result"])
        return results

    @property
    def message(self):
        """The messages of failed tasks, each on one line. If Ansible failed outside a task, its whole output."""
        return "\n".join(self.failures.values()) or (" ".join(self.output.split()) if self.rc else "")

    @property
    def failures(self):
        """{host name: the messages of its failed tasks, each on one line}"""
        messages = {}
        for host, results in self.results.items():
            failed = [result for result in results if result["status"] in ("failed", "unreachable")]
            failed += [item for result in failed for item in result.get("results", ()) if item.get("failed")]
            if failed:
                messages[host] = "\n".join(" ".join(str(result.get("msg", "")).split()) for result in failed)
        return messages

    def steps(self, host):
        """What the converge tasks did on a host, or in check mode would do."""
        return [step for result in self.results[host.name] for step in result.get("steps", ())]

    @property
    def modules(self):
        """The name of every module executed, on any host, including those that action plugins ran."""
        return [event["name"] for event in self._events("module")]

    @property
    def module_runs(self):
        return len(self.modules)

    def _events(self, kind):
        lines = (self._folder / "events").read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["event"] == kind]


def _stop_tree(pid):
    """Freeze a process and its descendants, and return their ids. Killing the group would miss the workers."""
    found = [pid]
    with contextlib.suppress(ProcessLookupError, FileNotFoundError):
        os.kill(pid, signal.SIGSTOP)
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                found += _stop_tree(int(child))
    return found
