"""What is on a host, whoever put it there."""

from __future__ import annotations

from dataclasses import dataclass, field

DRIVER_DEFAULT = "/usr/local/Ascend/driver"
DRIVER_LIBRARY_FOLDERS = ("lib64", "lib64/common", "lib64/driver")


@dataclass
class Ops:
    version: str
    chip: str | None
    problems: list[str] = field(default_factory=list)


@dataclass
class Toolkit:
    version: str
    path: str  # real
    root: str
    layout: str
    arch: str
    inner_version: str | None
    timestamp: str | None
    compatible_drivers: list[str]
    opp_abi_range: str | None
    ops: Ops | None
    problems: list[str] = field(default_factory=list)  # empty when the files are sound

    @property
    def set_env(self) -> str:
        """The vendor's script that is pinned to this release."""
        return f"{self.path}/{self.arch}-linux/script/set_env.sh" if self.layout == "old" else f"{self.path}/set_env.sh"


@dataclass
class Nnal:
    version: str
    path: str
    root: str
    inner_version: str | None
    cxx_abis: list[int]
    problems: list[str] = field(default_factory=list)


@dataclass
class Driver:
    path: str
    version: str | None
    inner_version: str | None
    group: str | None


@dataclass
class Hardware:
    arch: str
    chip: str | None
    soc: str | None
    driver: Driver | None


@dataclass
class Vendor:
    """An operator package on disk."""

    vendor: str
    path: str
    operators: list[str]
    socs: list[str]
    compiler_version: str | None


def driver_library_folders(driver: Driver | None) -> list[str]:
    """The default ones are always listed, since a container mounts them later."""
    homes = dict.fromkeys([driver.path if driver else DRIVER_DEFAULT, DRIVER_DEFAULT])
    return [f"{home}/{folder}" for home in homes for folder in DRIVER_LIBRARY_FOLDERS]


def is_below(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
