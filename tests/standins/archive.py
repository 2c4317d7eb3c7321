"""The .run container: a shell header, then one gzip tar."""

import gzip
import hashlib
import io
import random
import tarfile
from dataclasses import dataclass
from pathlib import Path

from .templates import shell

MTIME = 1_750_000_000


@dataclass(frozen=True)
class Member:
    """A payload entry, where plain text or bytes will not do."""

    data: str | bytes = b""
    mode: int | None = None  # by default 755 for a script, else 644
    link: str = ""
    noise: int = 0  # this many incompressible bytes instead of `data`
    type: bytes | None = None  # a tarfile type; by default a file, or a symbolic link


def makeself(
    path, members, label="version:1.0", script="./install.sh", flags=(), version="2.5.0", owner=0, fields=None
):
    """Write a .run file. `members` maps names, taken as they are, to text, bytes or a Member.

    `flags` are the options that the header lets through. `fields` overrides header values (sha, size, skip,
    kilobytes), to make a package that lies.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    entries = [_entry(name, member, owner) for name, member in members.items()]
    values = {
        "version": version,
        "label": label,
        "script": script,
        "help": "".join(f"  {flag:<34}See the installation guide\n" for flag in flags),
        "sums": f'CRCsum="{"0" * 10}"\nMD5="{"0" * 32}"\n' if version == "2.4.5" else "",
        "kilobytes": sum(4 * (info.size // 4096 + 1) for info, _ in entries),
    }

    def header(sha, size):
        known = {**values, "sha": sha, "size": size, **(fields or {})}
        # The padding keeps the length fixed, so gigabytes of payload are written once, before their size is known.
        text = shell("header.sh", padding="-" * (20 - len(str(known["size"]))) * 2, **known)
        return text.replace("@SKIP@", str(text.count("\n"))).encode()

    # Deflating noise only costs time.
    level = 0 if any(isinstance(content, _Noise) for _, content in entries) else 4
    with path.open("wb") as file:
        file.write(header("0" * 64, 0))
        payload = _Digest(file)
        with (
            gzip.GzipFile("", "wb", level, payload, mtime=0) as zipped,
            tarfile.open(fileobj=zipped, mode="w", format=tarfile.PAX_FORMAT, copybufsize=1 << 20) as tar,
        ):
            for info, content in entries:
                tar.addfile(info, content)
        file.seek(0)
        file.write(header(payload.sha.hexdigest(), payload.size))
    path.chmod(0o755)
    return path


def _entry(name, member, owner):
    if not isinstance(member, Member):
        member = Member(member)
    data = member.data.encode() if isinstance(member.data, str) else member.data
    info = tarfile.TarInfo(name)
    info.type = member.type or (tarfile.SYMTYPE if member.link else tarfile.REGTYPE)
    info.mode = 0o755 if data.startswith(b"#!") or not info.isreg() else 0o644
    if member.mode is not None:
        info.mode = member.mode
    info.linkname = member.link
    info.size = member.noise or len(data)
    info.mtime = MTIME
    info.uid = info.gid = owner
    return info, _Noise(name) if member.noise else io.BytesIO(data)


class _Noise:
    def __init__(self, seed):
        self.read = random.Random(seed).randbytes


class _Digest:
    def __init__(self, file):
        self.file = file
        self.sha = hashlib.sha256()
        self.size = 0

    def write(self, data):
        self.sha.update(data)
        self.size += len(data)
        return self.file.write(data)
