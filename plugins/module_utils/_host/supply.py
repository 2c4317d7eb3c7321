"""On the host: find the packages that a plan needs, and say which have yet to arrive."""

from __future__ import annotations

import os
from dataclasses import asdict, replace
from typing import Any

from .._model.release_plan import ReleasePlan
from .._model.request import Request
from .._model.settings import CustomEntry
from .._model.snapshots import Fit, choose_snapshot
from .._model.sources import HOST, URL, Catalog, Source, choose_package, digest_of, url_source
from .._model.state import INSTALLING
from .._model.survey import Survey
from .._model.urls import is_url
from . import catalog, packages, snapshots
from .accounts import expand_home
from .files import stamp_of
from .staging import Staging


class Supply:
    def __init__(self, request: Request, survey: Survey, staging: Staging) -> None:
        self._request, self._settings, self._survey, self._staging = request, request.settings, survey, staging
        # All that may have a copy in staging, needed or not.
        self.offered = [*(request.catalog.sources if request.catalog else []), *request.downloaded.values()]

    def snapshot(self, plan: ReleasePlan, python: str) -> Source | None:
        survey, version = self._survey, self._settings.version or ""
        record = survey.state.releases.get(version, {}).get("toolkit")
        fresh = record.status == INSTALLING if record else version not in survey.release_folders
        foreign_nnal = survey.nnal(version) and "nnal" not in plan.install
        if not fresh or foreign_nnal or "toolkit" not in plan.install or snapshots.shares_latest(survey, version):
            return None
        chip = plan.chip if "ops" in plan.install else None
        fit = Fit(version, plan.install, chip, survey.hardware.arch, survey.root, os.geteuid() == 0, python)
        source = choose_snapshot(self._settings, self._catalog(), fit)
        self.offered += [source] if source else []
        return source

    def packages(self, plan: ReleasePlan) -> dict[str, Source]:
        on_offer, arch = self._catalog(), self._survey.hardware.arch
        chosen = {name: choose_package(self._settings, on_offer, name, plan.chip, arch) for name in plan.install}
        self.offered += chosen.values()
        return {component: self._as_arrived(source) for component, source in chosen.items()}

    def custom_packages(self) -> list[tuple[CustomEntry, Source]]:
        listed = []
        for index, (entry, sent) in enumerate(zip(self._settings.packages, self._request.custom_sources)):
            source = sent or (self._custom_url(entry, index) if is_url(entry.src) else self._custom_on_host(entry))
            listed.append((entry, source))
            self.offered += [source] if sent else []
        return listed

    def transfers(self, sources: list[Source]) -> list[dict[str, Any]]:
        staging = self._staging
        return [
            {
                "source": asdict(source),
                "destination": staging.path(source),
                "staged_bytes": staging.staged_bytes(source),
            }
            for source in {source.staged_name: source for source in sources}.values()
            if not staging.has(source)
        ]

    def _catalog(self) -> Catalog | None:
        folder = self._settings.source
        if folder and self._settings.remote_src and not is_url(folder):
            return catalog.read_catalog(os.path.abspath(expand_home(folder)), self._settings.version or "", HOST)
        return self._request.catalog

    def _as_arrived(self, source: Source) -> Source:
        """A URL's size is known once it is downloaded, by the host or by the controller."""
        if source.place != URL:
            return source
        if source.identity in self._request.downloaded:
            copy = self._request.downloaded[source.identity].usable()
            return replace(copy, sha256=source.sha256, run_sha256=source.run_sha256)
        if not self._staging.has(source):
            return source
        staged = catalog.describe_file(self._staging.path(source), source.name, HOST).usable()
        return replace(source, size=staged.size, unpacked_bytes=staged.unpacked_bytes)

    def _custom_url(self, entry: CustomEntry, index: int) -> Source:
        source = replace(url_source(entry.src, f"packages/{index}", entry.sha256), sha256=None)
        self.offered.append(source)
        for deployment in self._survey.state.deployments:
            package = deployment.package
            if (
                deployment.source == source.location
                and deployment.name == (entry.name or package.vendor)
                and entry.sha256 in (None, package.sha256, package.bundle_sha256)
                and deployment.name not in self._survey.damaged_deployments
            ):
                return replace(source, custom=package)
        source = self._as_arrived(source)
        if source.place == URL and self._staging.has(source):
            source.custom = packages.inspect_custom(self._staging.path(source), source.name)
        return source

    def _custom_on_host(self, entry: CustomEntry) -> Source:
        path = os.path.abspath(expand_home(entry.src)) if entry.src else ""
        source = catalog.describe_file(path, os.path.basename(path), HOST)
        if not source.error:
            source.identity = digest_of(path, stamp_of(path))
            known = (item.package for item in self._survey.state.deployments if item.source_stamp == source.identity)
            source.custom = next(known, None) or packages.inspect_custom(path, source.name)
            self.offered.append(source)
        return source
