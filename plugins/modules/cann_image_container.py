#!/usr/bin/python
# Copyright: The npuops.cann maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cann_image_container
short_description: Start a throw-away podman container, turn it into an image, or remove it
version_added: 0.1.0
author: The npuops.cann maintainers (@npuops)
description:
  - Runs podman on the controller, for the C(cann_image) role, and takes its settings from that role's variables.
options:
  state:
    description:
      - V(started) starts a container with a new name, which has Python and sees no NPU.
      - V(committed) makes an image of it, with the CANN environment as its C(ENV).
      - V(absent) removes the container.
    type: str
    required: true
    choices: [started, committed, absent]
  base:
    description: The image to start. The default is the variable C(cann_image_base).
    type: str
  name:
    description: The container, as V(started) returned it. The other states need it.
    type: str
  root:
    description: The real path of the prefix in the container. V(committed) needs it.
    type: str
  release:
    description: The release in use, for the image's default name. V(committed) needs it.
    type: str
attributes:
  check_mode:
    description: Refused, since nothing can be predicted without a container.
    support: none
"""

EXAMPLES = r"""
- name: Start a container
  npuops.cann.cann_image_container:
    state: started
    base: openeuler/openeuler:22.03
  register: container

- name: Remove it
  npuops.cann.cann_image_container:
    state: absent
    name: "{{ container.name }}"
"""

RETURN = r"""
name:
  description: The container.
  returned: for V(started)
  type: str
python:
  description: Its Python.
  returned: for V(started)
  type: str
image:
  description: The name of the new image.
  returned: for V(committed)
  type: str
"""
