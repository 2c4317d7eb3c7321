"""Start a process that outlives the module and its connection."""

from __future__ import annotations

import os
from typing import Callable


def detach(work: Callable[[], object]) -> None:
    """Do the work in a process of its own. It can import nothing new, since Ansible deletes the module's archive."""
    if os.fork():
        return
    try:
        os.setsid()
        os.chdir("/")
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nothing, stream)
        work()
    finally:
        os._exit(0)  # Ansible's own clean-up belongs to the parent
