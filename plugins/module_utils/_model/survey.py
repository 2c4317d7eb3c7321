"""One look at a prefix: all that a plan is made from."""

from __future__ import annotations

from dataclasses import dataclass

from .installed import Hardware, Nnal, Ops, Toolkit
from .state import DONE, State


@dataclass
class Survey:
    root: str
    hardware: Hardware
    state: State
    toolkits: list[Toolkit]  # oldest first
    nnals: list[Nnal]
    vendor_defaults: list[Toolkit]
    release_folders: list[str]  # versions that have a folder, whole or not
    custom_folders: list[str]
    damaged_deployments: list[str]  # names

    def toolkit(self, version: str | None) -> Toolkit | None:
        return next((toolkit for toolkit in self.toolkits if toolkit.version == version), None)

    def nnal(self, version: str | None) -> Nnal | None:
        return next((nnal for nnal in self.nnals if nnal.version == version), None)

    def component(self, version: str, name: str) -> Toolkit | Ops | Nnal | None:
        if name == "nnal":
            return self.nnal(version)
        toolkit = self.toolkit(version)
        return toolkit.ops if toolkit and name == "ops" else toolkit

    def problems(self, version: str, component: str) -> list[str] | None:
        """None if the component is not there at all, and empty if it is sound."""
        found = self.component(version, component)
        record = self.state.releases.get(version, {}).get(component)
        if record and record.status != DONE:
            return [f"the last run did not finish {record.status} {component} {version}"]
        return found.problems if found else None

    def is_whole(self, version: str) -> bool:
        others = (self.problems(version, component) for component in ("ops", "nnal"))
        return self.problems(version, "toolkit") == [] and not any(others)

    def current_release(self, without: tuple[str, ...] = ()) -> str | None:
        """The release in use. If that is gone: what the vendor's links name, then the newest whole one."""
        if self.state.active not in without and self.toolkit(self.state.active):
            return self.state.active
        candidates = [toolkit.version for toolkit in reversed([*self.toolkits, *self.vendor_defaults])]
        return next((version for version in candidates if version not in without and self.is_whole(version)), None)
