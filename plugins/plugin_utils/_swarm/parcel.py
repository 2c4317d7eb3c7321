"""A file that goes from the controller to a host."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._remote import Remote
from .._transfer.delivery import delivering


class Parcel(NamedTuple):
    path: str
    name: str
    size: int
    sha256: str
    destination: str
    stored_bytes: int  # that an earlier try has left there
    shareable: bool  # hosts may pass it on among themselves


def send_directly(remote: Remote, parcels: list[Parcel], paused: Callable[[], object] = bool) -> None:
    with delivering(remote, sum(parcel.size - parcel.stored_bytes for parcel in parcels)) as delivery:
        for parcel in parcels:
            delivery.send(parcel.path, parcel.name, parcel.destination, parcel.stored_bytes, paused)
