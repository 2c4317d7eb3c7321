"""What the controller sends to a host. It never holds a signed URL."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .settings import Settings
from .sources import Catalog, Source


@dataclass
class Request:
    settings: Settings
    parts: list[str]
    catalog: Catalog | None  # None unless the source is a folder on the controller
    custom_sources: list[Source | None]  # one for each of settings.packages; None unless it is on the controller
    downloaded: dict[str, Source] = field(default_factory=dict)  # the controller's copy, by the URL source's identity
    # By staged name, the checksum of each package that the controller has inspected and found sound.
    sound: dict[str, str | None] = field(default_factory=dict)
    release_predicted: bool = False  # check mode: an earlier role would have installed it

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Request:
        return cls(
            settings=Settings.from_data(data["settings"]),
            parts=data["parts"],
            catalog=Catalog.from_data(data["catalog"]) if data["catalog"] else None,
            custom_sources=[Source.from_data(source) if source else None for source in data["custom_sources"]],
            downloaded={key: Source.from_data(source) for key, source in data["downloaded"].items()},
            sound=data["sound"],
            release_predicted=data["release_predicted"],
        )
