"""Install, repair and adopt releases. The intent is recorded before a step, and its completion after a check."""

from __future__ import annotations

import os
import re

from .._model.errors import CannError
from .._model.installed import Hardware, Toolkit
from .._model.releases import OLD_LAYOUT, home_of, nnal_home_of, series_of
from .._model.state import DONE, INSTALLING, REPAIRING, ComponentRecord
from .._model.survey import Survey
from .files import has_content, list_folder, remove, walk, writable
from .installer import Installer
from .links import clear_way_for_old_layout, point_toolkit_links, remember_links, restore_links
from .manifests import Manifest, list_files, release_trees
from .prefix import Prefix
from .preflight import installs_for_all
from .process import run
from .python import Python
from .staging import Checked
from .survey import take_survey

_LIBRARY = re.compile(r"\.so(\.\d+)*$")
# Users may rightly change these: pip's folder, their own operators, and link-time stubs.
_NOT_THE_RELEASES = re.compile(r"/(site-packages|vendors|devlib|stub)/")


class Release:
    def __init__(self, prefix: Prefix, hardware: Hardware, version: str) -> None:
        self.prefix, self._hardware, self.version = prefix, hardware, version
        toolkit = self.survey().toolkit(version)
        self.home = toolkit.path if toolkit else home_of(prefix.root, version)

    def survey(self) -> Survey:
        return take_survey(self.prefix, self._hardware)

    def install(
        self, installer: Installer, component: str, package: Checked, python: Python, chip: str | None, *, force: bool
    ) -> None:
        header = package.inspection.header
        self.begin([component], chip)
        flags = ["--install", f"--install-path={self.prefix.root}"]
        flags += ["--install-for-all"] if installs_for_all(self.prefix) else []
        flags += ["--force"] if force and "--force" in header.flags else []
        label = f"{component}-{self.version}"
        toolkit = self.survey().toolkit(self.version)
        if component == "toolkit":
            installer.run(package, flags, label, python)
        elif toolkit:
            point_toolkit_links(toolkit)  # ops may go wherever the links point
            installer.run(package, flags, label, python, set_env=toolkit.set_env)
            self._forget_replaced_libraries()
        record = ComponentRecord(
            DONE,
            package=package.source.name,
            sha256=package.inspection.sha256,
            identity=header.identity,
            python=python.series,
        )
        problems = self.finish({component: record})
        if problems:
            raise installer.incomplete_error(package.source.name, label, problems)

    def begin(self, components: list[str], chip: str | None) -> None:
        survey = self.survey()
        state = survey.state
        records = state.releases.setdefault(self.version, {})
        if records and all(record.status == DONE for record in records.values()) and not self._is_adopted(survey):
            Manifest(self.prefix, self.version, self.home).note_users_files()
        never_finished = "toolkit" in records and records["toolkit"].status == INSTALLING
        for component in components:
            before = records.get(component)
            existed = (
                os.path.lexists(self.home) if component == "toolkit" else survey.component(self.version, component)
            )
            fresh = before.status == INSTALLING if before and existed else not existed
            adopted = bool(existed) and (before.adopted if before else True)
            records[component] = ComponentRecord(INSTALLING if fresh else REPAIRING, adopted, chip=chip)
        if "toolkit" in components and "ops" not in components and survey.component(self.version, "ops"):
            records.setdefault("ops", ComponentRecord(DONE, adopted=True)).status = REPAIRING
        state.links_to_restore = state.links_to_restore or remember_links(survey)
        self.prefix.write_state(state)
        if "toolkit" in components:
            self._keep_vendors()
            if never_finished and not os.path.islink(self.home):
                remove(self.home)  # an interrupted installer leaves empty files that a second one may keep
            if series_of(self.version).layout == OLD_LAYOUT:
                clear_way_for_old_layout(self.prefix.root)

    def finish(self, done: dict[str, ComponentRecord]) -> list[str]:
        """Record these components as complete, or return what is wrong with their files."""
        survey = self.survey()
        problems = []
        for component in done:
            found = survey.component(self.version, component)
            problems += found.problems if found else [f"no {component} {self.version} is in {self.prefix.root}"]
        toolkit = survey.toolkit(self.version)
        if problems or not toolkit:
            return problems
        self.home = toolkit.path
        records = survey.state.releases.setdefault(self.version, {})
        if self._is_adopted(survey):
            list_files(self.prefix.root, release_trees(self.prefix.root, self.home, self.version), vet=True)
        else:
            Manifest(self.prefix, self.version, self.home).note_installed_files()
        self._return_vendors()
        for component, record in done.items():
            record.adopted = records[component].adopted if component in records else True
            record.chip = toolkit.ops.chip if component == "ops" and toolkit.ops else None
            others = {name for key, other in records.items() if key != component for name in other.libraries}
            record.libraries = record.libraries or [n for n in self._libraries(toolkit, component) if n not in others]
            records[component] = record
        self.prefix.write_state(survey.state)
        return []

    def adopt(self, components: list[str]) -> None:
        problems = self.finish({component: ComponentRecord(DONE) for component in components})
        if problems:
            raise CannError(f"CANN {self.version} changed while it was adopted: {problems[0]}. Run the play again.")

    def _forget_replaced_libraries(self) -> None:
        """What a later installer takes from the toolkit is no damage, or each run would repair both."""
        state = self.prefix.read_state()
        record = state.releases[self.version]["toolkit"]
        kept = [name for name in record.libraries if has_content(f"{self.prefix.root}/{name}")]
        if kept != record.libraries:
            record.libraries = kept
            self.prefix.write_state(state)

    def _is_adopted(self, survey: Survey) -> bool:
        record = survey.state.releases.get(self.version, {}).get("toolkit")
        return record is None or record.adopted

    def _libraries(self, toolkit: Toolkit, component: str) -> list[str]:
        """Cheap to check on every run, unlike the whole tree."""
        top = nnal_home_of(self.prefix.root, self.version) if component == "nnal" else toolkit.path
        found = (entry.path for entry in walk(top) if _LIBRARY.search(entry.name))
        ours = (path for path in found if not _NOT_THE_RELEASES.search(path, len(top)) and has_content(path))
        return sorted(os.path.relpath(path, self.prefix.root) for path in ours)

    @property
    def _kept_vendors(self) -> str:
        return f"{self.prefix.private}/vendors-{self.version}"

    def _keep_vendors(self) -> None:
        """A toolkit re-install may delete packages that were installed into it by hand."""
        vendors = f"{self.home}/opp/vendors"
        if list_folder(vendors) and not os.path.isdir(self._kept_vendors):
            partial = f"{self._kept_vendors}.partial"
            remove(partial)
            _copy(vendors, partial)
            os.rename(partial, self._kept_vendors)

    def _return_vendors(self) -> None:
        if os.path.isdir(self._kept_vendors) and os.path.isdir(f"{self.home}/opp"):
            with writable(f"{self.home}/opp"):
                remove(f"{self.home}/opp/vendors")
                _copy(self._kept_vendors, f"{self.home}/opp/vendors")
            if not self._is_adopted(self.survey()):
                Manifest(self.prefix, self.version, self.home).note_users_files()
            remove(self._kept_vendors)


def put_links_back(prefix: Prefix) -> None:
    state = prefix.read_state()
    if state.links_to_restore:
        restore_links(prefix.root, state.links_to_restore)
        state.links_to_restore = None
        # An intent that came to nothing would have a later hand install taken for our own unfinished one.
        for version, records in list(state.releases.items()):
            untouched = not os.path.lexists(home_of(prefix.root, version))
            if untouched and all(record.status == INSTALLING for record in records.values()):
                del state.releases[version]
        prefix.write_state(state)


def _copy(source: str, destination: str) -> None:
    finished = run(["cp", "-a", source, destination], timeout=3600)
    if finished.rc:
        raise CannError(f"{source} could not be copied to {destination}: {finished.error_lines()}")
