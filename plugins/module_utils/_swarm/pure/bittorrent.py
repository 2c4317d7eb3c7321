"""The two texts of BitTorrent that aria2 needs from us: a torrent (BEP 3, BEP 27) and a tracker's answer."""

from __future__ import annotations

import hashlib
from typing import IO, Any, Iterable

PIECE_BYTES = 1 << 20
FETCH_SECONDS = 24 * 3600  # as long as the controller's link may need; a fetch that stalls ends much sooner


def make_torrent(file: IO[bytes], name: str) -> bytes:
    """Describe a file as a private torrent with no tracker. Only those who know `name` can ask for it."""
    pieces = [hashlib.sha1(piece).digest() for piece in iter(lambda: file.read(PIECE_BYTES), b"")]
    info = {"length": file.tell(), "name": name, "piece length": PIECE_BYTES, "pieces": b"".join(pieces), "private": 1}
    return _encode({"info": info})


def with_web_seed(torrent: bytes, url: str) -> bytes:
    """Add a URL that has the file (BEP 19). It stays the same torrent, and the URL stays out of the process list."""
    return torrent[:-1] + _encode({"url-list": url})[1:]


def read_peer(text: str) -> tuple[str, int]:
    address, _colon, port = text.rpartition(":")
    return address, int(port)


def tracker_answer(peers: Iterable[tuple[str, int]]) -> bytes:
    return _encode({"interval": 1, "peers": [{"ip": address, "port": port} for address, port in peers]})


def _encode(value: Any) -> bytes:
    if isinstance(value, int):
        return b"i%de" % value
    if isinstance(value, list):
        return b"l%se" % b"".join(map(_encode, value))
    if isinstance(value, dict):
        return b"d%se" % b"".join(_encode(key) + _encode(value[key]) for key in sorted(value))
    data = value.encode() if isinstance(value, str) else value
    return b"%d:%s" % (len(data), data)
