"""The collection's record of a prefix: `.npuops/state.json`. docs/architecture.md has the format."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field

from .errors import CannError
from .payload import CustomPackage
from .settings import EnvironmentSettings

FORMAT = 1
INSTALLING, REPAIRING, REMOVING, DONE = "installing", "repairing", "removing", "done"


@dataclass
class ComponentRecord:
    status: str
    adopted: bool = False  # installed by hand, so removed only by name
    package: str | None = None
    sha256: str | None = None
    identity: str | None = None  # SHA-256 of the package's header
    chip: str | None = None
    python: str | None = None  # major.minor that the installer saw
    libraries: list[str] = field(default_factory=list)  # below the prefix, as seen at completion


@dataclass
class Deployment:
    name: str
    source: str
    package: CustomPackage
    source_stamp: str | None = None  # spares hashing a package on the host again

    @property
    def folder(self) -> str:
        return f"{self.name}-{self.package.sha256[:12]}"

    def path(self, root: str) -> str:
        return f"{root}/custom_ops/{self.folder}/vendors/{self.package.vendor}"


@dataclass
class VendorLinks:
    """Where the vendor's links and record pointed before an installer moved them."""

    toolkits: list[str]
    nnal: str | None
    record: str | None


@dataclass
class KernelRecord:
    path: str
    uid: int


@dataclass
class State:
    active: str | None = None
    releases: dict[str, dict[str, ComponentRecord]] = field(default_factory=dict)
    deployments: list[Deployment] = field(default_factory=list)  # in priority order
    environment: EnvironmentSettings | None = None  # what the script was last written with
    kernel: KernelRecord | None = None
    torch_abi: dict[str, int] = field(default_factory=dict)  # importing torch takes seconds
    links_to_restore: VendorLinks | None = None


def dump_state(state: State) -> str:
    return json.dumps({"format": FORMAT, **asdict(state)}, indent=1, sort_keys=True) + "\n"


def load_state(path: str, text: str) -> State:
    try:
        data = json.loads(text)
        if data["format"] > FORMAT:
            raise CannError(f"{path} has format {data['format']}, from a newer npuops.cann. Upgrade the collection.")
        return State(
            active=data["active"],
            releases={
                version: {component: ComponentRecord(**record) for component, record in components.items()}
                for version, components in data["releases"].items()
            },
            deployments=[
                Deployment(**{**item, "package": CustomPackage(**item["package"])}) for item in data["deployments"]
            ],
            environment=EnvironmentSettings(**data["environment"]) if data["environment"] else None,
            kernel=KernelRecord(**data["kernel"]) if data["kernel"] else None,
            torch_abi=data["torch_abi"],
            links_to_restore=VendorLinks(**data["links_to_restore"]) if data["links_to_restore"] else None,
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CannError(
            f"{path} is damaged ({error!r}). Restore it, or delete it: "
            "the next run then adopts the releases and deploys the listed packages again."
        ) from None
