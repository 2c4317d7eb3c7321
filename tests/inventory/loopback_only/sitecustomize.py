"""Loaded into each Ansible process under test, so that even a broken plugin reaches only the stand-in."""

import os
import sys


def stop_before_leaving_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        print(f"stopped before contacting {arguments[0]}", file=sys.stderr, flush=True)
        os._exit(99)


sys.addaudithook(stop_before_leaving_loopback)
