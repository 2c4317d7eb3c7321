"""The user's variables, as one checked and canonical value. The roles' argument specs hold the defaults."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from .chips import canonical_chip
from .errors import CannError
from .payload import SAFE_NAME
from .releases import COMPONENTS, canonical_version
from .urls import is_url, public_url

TOOLKIT, CUSTOM_OPS, ENVIRONMENT = PARTS = ("toolkit", "custom_ops", "environment")
_STATES = {"present": True, "absent": False}
_CPLUS_INCLUDE = {"auto": "auto", "always": "always", "never": "never", "true": "always", "false": "never"}


@dataclass
class CustomEntry:
    src: str
    name: str | None
    sha256: str | None
    present: bool
    remote_src: bool


@dataclass
class EnvironmentSettings:
    python: str | None
    cplus_include: str
    cxx: str
    cxx_abi: int | None  # None: as torch has it
    kernel: str


@dataclass
class Settings:
    root: str | None
    python: str | None
    staging_dir: str | None
    timeout: int
    accept_eula: bool
    version: str | None
    source: str | None
    remote_src: bool
    urls: dict[str, str]
    components: list[str]
    chip: str | None
    checksums: dict[str, str]
    prerequisites: bool
    force: bool
    activate: bool
    present: bool
    users: list[str]
    packages: list[CustomEntry]
    prune: bool
    environment: EnvironmentSettings | None  # None: absent

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Settings:
        environment = EnvironmentSettings(**data["environment"]) if data["environment"] else None
        packages = [CustomEntry(**entry) for entry in data["packages"]]
        return cls(**{**data, "packages": packages, "environment": environment})


def read_settings(variables: dict[str, Any]) -> Settings:
    """`variables` have the types and defaults of the argument specs."""
    version, chip = variables["cann_toolkit_version"], variables["cann_toolkit_chip"]
    timeout = variables["cann_install_timeout"]
    if timeout <= 0:
        raise CannError(f"cann_install_timeout is {timeout}. Give the seconds that one installer may take.")
    environment = EnvironmentSettings(
        python=variables["cann_python"],
        cplus_include=choice(variables, "cann_environment_cplus_include", _CPLUS_INCLUDE),
        cxx=variables["cann_environment_cxx"],
        cxx_abi=choice(variables, "cann_environment_cxx_abi", {"auto": None, "0": 0, "1": 1}),
        kernel=_safe_name("cann_environment_kernel", variables["cann_environment_kernel"]).lower(),
    )
    return Settings(
        root=variables["cann_root"],
        python=variables["cann_python"],
        staging_dir=variables["cann_staging_dir"],
        timeout=timeout,
        accept_eula=variables["cann_toolkit_accept_eula"],
        version=canonical_version(version) if version else None,
        source=_location("cann_toolkit_source", variables["cann_toolkit_source"] or "") or None,
        remote_src=variables["cann_toolkit_remote_src"],
        urls={str(key).strip().lower(): _url(key, url) for key, url in variables["cann_toolkit_urls"].items()},
        components=_components(variables["cann_toolkit_components"]),
        chip=canonical_chip(chip) if chip else None,
        checksums={
            str(name).strip().lower(): _sha256(f"cann_toolkit_checksums for {name}", value)
            for name, value in variables["cann_toolkit_checksums"].items()
        },
        prerequisites=variables["cann_toolkit_prerequisites"],
        force=variables["cann_toolkit_force"],
        activate=variables["cann_toolkit_activate"],
        present=choice(variables, "cann_toolkit_state", _STATES),
        users=[name.strip() for name in variables["cann_toolkit_users"]],
        packages=[_custom_entry(*item) for item in enumerate(variables["cann_custom_ops_packages"], 1)],
        prune=variables["cann_custom_ops_prune"],
        environment=environment if choice(variables, "cann_environment_state", _STATES) else None,
    )


def choice(values: dict[str, Any], name: str, meanings: dict[str, Any], where: str = "") -> Any:
    word = str(values[name]).strip().lower()
    if word not in meanings:
        raise CannError(f"{where}{name} is {values[name]!r}. Use one of: {', '.join(meanings)}.")
    return meanings[word]


def _components(names: list[str]) -> list[str]:
    wanted = {name.strip().lower().replace("kernels", "ops") for name in names}
    unknown = wanted - set(COMPONENTS)
    if unknown or not wanted:
        raise CannError(f"cann_toolkit_components is {names}. List some of: {', '.join(COMPONENTS)}.")
    return [component for component in COMPONENTS if component in wanted]


def _sha256(where: str, value: Any) -> str:
    match = re.fullmatch(r"(?:sha256:)?([0-9a-f]{64})(?:\s.*)?", str(value).strip().lower())
    if not match:
        raise CannError(f"{where} is {value!r}. Give the 64 hex digits that sha256sum prints, in quotes.")
    return match[1]


def _safe_name(where: str, value: Any) -> str:
    name = str(value).strip()
    if not SAFE_NAME.fullmatch(name) or "..." in name:
        raise CannError(f"{where} is {name!r}. It names a folder: use up to 100 letters, digits, '_', '-' and '.'.")
    return name


def _location(where: str, value: str) -> str:
    location = value.strip()
    if not is_url(location):
        return location
    try:
        parts = urlsplit(location)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise CannError(f"{where} is not a valid URL. Check its host and port, and escape its password.") from None
    if not usable:
        raise CannError(f"{where} is {public_url(location)}. Use an http:// or https:// URL, or a plain path.")
    return location


def _url(key: str, value: Any) -> str:
    if not is_url(str(value).strip()):
        raise CannError(f"cann_toolkit_urls for {key} is not a URL. Start it with https:// or http://.")
    return _location(f"cann_toolkit_urls for {key}", str(value))


def _custom_entry(number: int, item: Any) -> CustomEntry:
    where = f"cann_custom_ops_packages, item {number}: "
    fields = {"src": "", "name": None, "sha256": None, "state": "present", "remote_src": False}
    given = {"src": item} if isinstance(item, str) else item
    if not isinstance(given, dict) or set(given) - set(fields):
        raise CannError(f"{where}write a mapping with only these keys: {', '.join(fields)}.")
    fields.update({key: value for key, value in given.items() if value not in (None, "")})
    entry = CustomEntry(
        src=_location(f"{where}src", str(fields["src"])),
        name=None if fields["name"] is None else _safe_name(f"{where}name", fields["name"]),
        sha256=None if fields["sha256"] is None else _sha256(f"{where}sha256", fields["sha256"]),
        present=choice(fields, "state", _STATES, where),
        remote_src=choice(fields, "remote_src", {"true": True, "yes": True, "false": False, "no": False}, where),
    )
    if not entry.src and (entry.present or not entry.name):
        raise CannError(f"{where}src is missing. Give the path or URL of the package's .run file.")
    return entry
