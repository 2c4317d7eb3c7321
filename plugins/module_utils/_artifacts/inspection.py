"""Read a `.run` file without running it."""

from __future__ import annotations

import gzip
import hashlib
import os
import posixpath
import tarfile
import tempfile
import zlib
from dataclasses import asdict
from typing import IO, Any, NamedTuple

from .._base.files import file_sha256
from .._base.pure.errors import CannError
from .._base.pure.paths import ancestors, leaves_folder
from .._platform.pure.releases import parse_package_name
from .heads import is_zip, read_header, require_readable
from .pure.cksum import Cksum
from .pure.header import Header
from .pure.payload import ELF_HEAD_BYTES, CustomPackage, describe_custom, is_descriptive, is_host_library
from .zips import unpack_zip

BLOCK_BYTES = 1 << 20
MAX_DESCRIPTIVE_BYTES = 64 << 20
_DIGESTS: dict[str, Any] = {"SHA-256": hashlib.sha256, "MD5": hashlib.md5, "CRC": Cksum}


class Limits(NamedTuple):
    unpacked_bytes: int
    members: int


CUSTOM_LIMITS = Limits(4 << 30, 100_000)
RELEASE_LIMITS = Limits(32 << 30, 500_000)


class Inspection(NamedTuple):
    header: Header
    sha256: str  # of the .run
    sizes: dict[str, int]  # of its regular members
    custom: CustomPackage | None


class HashingReader:
    """Hashes a stream as another reader consumes it."""

    def __init__(self, stream: IO[bytes], *digests: Any) -> None:
        self._stream, self._digests = stream, digests

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        data = self._stream.read(size)
        for digest in self._digests:
            digest.update(data)
        return data

    def drain(self) -> None:
        while self.read():
            pass


def inspect_package(path: str, name: str, limits: Limits, sha256: str | None = None) -> Inspection:
    """Check the header's checksum and every member in one pass, and describe an operator package.

    A zip is unpacked into a temporary folder first. `sha256` is that of a .run, if the caller has just worked it out.
    """
    if is_zip(path):
        with tempfile.TemporaryDirectory(prefix="npuops-") as folder:
            found = inspect_package(unpack_zip(path, name, None, folder).run, name, limits)
        if found.custom:
            found.custom.bundle_sha256 = file_sha256(path)
        return found
    header = read_header(path, name)
    complete, payload = hashlib.sha256(), _DIGESTS[header.checksum[0] if header.checksum else "SHA-256"]()
    with open(path, "rb") as stream:
        complete.update(stream.read(header.length))
        reader = HashingReader(stream, payload, *([] if sha256 else [complete]))
        try:
            sizes, contents = _read_members(name, reader, limits)
        except (tarfile.TarError, zlib.error, EOFError) as error:
            reader.drain()
            _check_payload(name, header, payload.hexdigest())  # the more useful message, if it applies
            if isinstance(error, tarfile.CompressionError):
                raise CannError(
                    f"{name} cannot be read by this Python: {error}. Use the system's Python instead."
                ) from None
            raise CannError(f"{name} is damaged or truncated ({error}). Download it again.") from None
        reader.drain()
    _check_payload(name, header, payload.hexdigest())
    if not header.checksum:
        _check_gzip(path, name, header)
    custom, sha256 = describe_custom(name, sizes, contents), sha256 or complete.hexdigest()
    if custom:
        custom.sha256 = sha256
    return Inspection(header, sha256, sizes, custom)


def inspect_custom(path: str, name: str) -> CustomPackage:
    custom = inspect_package(path, name, CUSTOM_LIMITS).custom
    if custom is None:
        raise CannError(
            f"{name} is not a custom operator package: it has no packages/vendors/<vendor> folder. "
            "Use the .run file that the operator project's build.sh leaves in build_out."
        )
    return custom


def package_info(path: str) -> dict[str, Any]:
    name = os.path.basename(path)
    require_readable(path)
    found, named = inspect_package(path, name, RELEASE_LIMITS), parse_package_name(name)
    info: dict[str, Any] = {"kind": "unknown", "version": None, "arch": None, "chip": None}
    if found.custom:
        info.update(asdict(found.custom), kind="custom", arch=" ".join(found.custom.architectures) or None)
    elif named:
        info.update(kind=named.component, version=named.version, arch=named.arch, chip=named.chip)
    return {**info, "sha256": found.sha256, "unpacked_bytes": found.header.unpacked_bytes}


def _check_payload(name: str, header: Header, actual: str) -> None:
    if header.checksum and header.checksum[1] != actual:
        raise CannError(
            f"{name} is damaged: it does not match the {header.checksum[0]} checksum in its header. Download it again."
        )


def _check_gzip(path: str, name: str, header: Header) -> None:
    """Hold a gzip payload against its own CRC, which tarfile does not read."""
    with open(path, "rb") as stream:
        stream.seek(header.length)
        if stream.read(2) != b"\x1f\x8b":
            return
        stream.seek(header.length)
        try:
            with gzip.GzipFile(fileobj=stream) as payload:
                while payload.read(BLOCK_BYTES):
                    pass
        except (OSError, zlib.error, EOFError) as error:
            raise CannError(f"{name} is damaged or truncated ({error}). Download it again.") from None


def _read_members(name: str, reader: HashingReader, limits: Limits) -> tuple[dict[str, int], dict[str, bytes]]:
    sizes: dict[str, int] = {}
    contents: dict[str, bytes] = {}
    links: dict[str, str] = {}
    total = kept = 0
    with tarfile.open(fileobj=reader, mode="r|*", bufsize=1 << 16) as archive:  # type: ignore[call-overload]
        for count, member in enumerate(archive, 1):
            path = posixpath.normpath(member.name)
            total += member.size
            if total > limits.unpacked_bytes or count > limits.members:
                raise CannError(
                    f"{name} unpacks to more than the limit of {limits.unpacked_bytes >> 30} GiB "
                    f"or {limits.members} files. Check what was packed into it."
                )
            if _escapes(member, path, links):
                raise CannError(
                    f"{name} has a member outside its own folder, or one that is no file: {member.name!r}. "
                    "It was not run. Get the package again from its maker."
                )
            if member.issym():
                links[path] = member.linkname
            elif member.isfile():
                sizes[path] = member.size
                wanted = member.size if is_descriptive(path) else ELF_HEAD_BYTES if is_host_library(path) else None
                if wanted is not None:
                    kept += wanted
                    if kept > MAX_DESCRIPTIVE_BYTES:
                        raise CannError(f"{name}: its scripts and operator lists pass the limit of 64 MiB at {path}.")
                    contents[path] = archive.extractfile(member).read(wanted)
    return sizes, contents


def _escapes(member: tarfile.TarInfo, path: str, links: dict[str, str]) -> bool:
    if member.isdev() or leaves_folder(path) or ".." in member.name.split("/"):
        return True
    if links and any(folder in links for folder in ancestors(path)[:-1]):
        return True
    if member.islnk():
        return leaves_folder(member.linkname)
    return member.issym() and leaves_folder(posixpath.join(posixpath.dirname(path), member.linkname))
