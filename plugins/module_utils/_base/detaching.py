"""Start a process that outlives the module and its connection."""

from __future__ import annotations

import os
import re
import sys
from typing import Callable

# Much quicker than parsing every file. A test holds it against the parser.
LATE_IMPORT = re.compile(r"^ +from (\.+)([\w.]*) import ([\w, ]*)", re.M)


def detach(work: Callable[[], object]) -> None:
    """Do the work in a process of its own. It can import none of our files that is not yet imported."""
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


def import_for_later() -> None:
    """Import what the work may import late, since a detached process cannot.

    Ansible deletes the module's archive when this call returns. Mitogen has no archive, and asks the controller.
    """
    top, seen = f"{__name__.rsplit('.', 2)[0]}.", set()
    while True:
        names = [name for name in list(sys.modules) if name.startswith(top) and name not in seen]
        if not names:
            return
        seen.update(names)
        for module in map(sys.modules.__getitem__, names):
            source = module.__loader__.get_source(module.__name__)  # type: ignore[union-attr]
            for dots, name, wanted in LATE_IMPORT.findall(source or ""):
                __import__(name, vars(module), None, re.findall(r"\w+", wanted), len(dots))
