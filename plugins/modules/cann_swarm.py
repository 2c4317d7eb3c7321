#!/usr/bin/python
# Copyright: The npuops.cann maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cann_swarm
short_description: Get a package from other hosts of the play, and offer it to them
version_added: 0.2.0
author: The npuops.cann maintainers (@npuops)
description:
  - M(npuops.cann.cann_converge) calls this module when C(cann_delivery) is V(swarm). It is not meant for a play.
options:
  path:
    description: The file on this host.
    type: str
    required: true
  torrent:
    description: The file's torrent, in Base64. It is not logged, since whoever has it can ask for the file.
    type: str
    required: true
  peer:
    description: The address and port to listen on, as C(ADDRESS:PORT).
    type: str
    required: true
  session:
    description: The id of a process. Nothing listens after it has ended.
    type: int
    required: true
  arriving_bytes:
    description: The size of a file that the controller is about to send. The host then passes it on as it arrives.
    type: int
  sources:
    description: The peers that offer the file. With none, this host has it already, or gets it from the controller.
    type: list
    elements: str
    default: []
  others:
    description: The peers that are getting the file.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - npuops.cann.job
"""

EXAMPLES = r"""
- name: Have hosts share packages among themselves
  npuops.cann.cann_converge:
  vars:
    cann_delivery: swarm
"""

RETURN = r"""
session_ended:
  description: Nothing was done, since the process O(session) is gone.
  returned: when it is
  type: bool
not_seeding:
  description: Why the host has the file but does not offer it.
  returned: when it does not
  type: str
"""

import os
from base64 import b64decode
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._base.jobs import Job, Progress
from ..module_utils._base.module import JOB_OPTION, answer
from ..module_utils._base.pure.errors import CannError
from ..module_utils._swarm.aria2 import Share
from ..module_utils._swarm.pure.bittorrent import read_peer
from ..module_utils._swarm.sharing import fetch, relay, seed


def share_file(params: dict[str, Any]) -> dict[str, Any]:
    share, path = Share(b64decode(params["torrent"]), *read_peer(params["peer"]), params["session"]), params["path"]

    def fetch_and_seed(progress: Progress) -> dict[str, Any]:
        progress("wait for pieces from other hosts")
        fetch(share, path, *([read_peer(peer) for peer in params[name]] for name in ("sources", "others")))
        return try_to_seed(share, path)

    job = Job(f"{os.path.dirname(path)}/jobs", params["job"], interruptible=True)
    if not job.is_started() and share.has_ended():
        return {"session_ended": True}
    if params["sources"]:  # it can take as long as the controller's link does
        return job.run(fetch_and_seed)
    if params["arriving_bytes"]:
        relay(share, path, params["arriving_bytes"])
        return {}
    return try_to_seed(share, path)


def try_to_seed(share: Share, path: str) -> dict[str, Any]:
    try:
        seed(share, path)
    except CannError as error:
        return {"not_seeding": str(error)}
    return {}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "path": {"type": "str", "required": True},
            "torrent": {"type": "str", "required": True, "no_log": True},
            "peer": {"type": "str", "required": True},
            "session": {"type": "int", "required": True},
            "arriving_bytes": {"type": "int"},
            "sources": {"type": "list", "elements": "str", "default": []},
            "others": {"type": "list", "elements": "str", "default": []},
            **JOB_OPTION,
        }
    )
    answer(module, lambda: share_file(module.params))


if __name__ == "__main__":
    main()
