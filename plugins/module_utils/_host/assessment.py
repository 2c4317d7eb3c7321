"""Survey a prefix and list the steps that would converge it. Nothing here writes."""

from __future__ import annotations

from dataclasses import replace

from .._model.custom_plan import CustomPlan, compiler_mismatch, plan_custom_ops
from .._model.errors import CannError
from .._model.installed import Hardware
from .._model.release_plan import plan_releases
from .._model.request import Request
from .._model.room import Load, room_for
from .._model.settings import CUSTOM_OPS, ENVIRONMENT, TOOLKIT, EnvironmentSettings
from .._model.sources import Source
from . import manifests, preflight, removal
from .accounts import expand_home, require_trusted
from .needs import Needs, find_needs
from .prefix import Prefix
from .process import find_program
from .publication import Publication, Publisher
from .python import Python, Pythons
from .staging import Staging, require_room
from .supply import Supply
from .survey import take_survey


class Assessment:
    def __init__(self, request: Request, prefix: Prefix, hardware: Hardware, pythons: Pythons) -> None:
        self.request, self.settings, self.prefix, self.pythons = request, request.settings, prefix, pythons
        self.survey = take_survey(prefix, hardware)
        self.staging = Staging(prefix, self.settings.staging_dir)
        self.supply = Supply(request, self.survey, self.staging)
        self.warnings: list[str] = []
        self.needs = Needs()
        self.snapshot: Source | None = None
        self.packages: dict[str, Source] = {}

    def make_plan(self) -> None:
        settings = self.settings
        self.releases = plan_releases(self.request, self.survey)
        if self.releases.install:
            self.snapshot = self.supply.snapshot(self.releases, self.installer_python().series)
            self.packages = {} if self.snapshot else self.supply.packages(self.releases)
        self.custom = self._plan_custom_ops()
        version = settings.version or self.releases.live
        if TOOLKIT in self.request.parts and settings.present and version:
            self.needs = find_needs(settings, self.pythons[settings.python], version, self.survey.hardware.driver)
            self.warnings += self.needs.warnings
        self._require_compiler()

    def installer_python(self) -> Python:
        workload = self.pythons[self.settings.python]
        version = self.settings.version if self.releases.install else None
        return preflight.installer_python(workload, self.pythons, None if self.settings.force else version)

    @property
    def environment(self) -> EnvironmentSettings | None:
        """A role that is not about the environment keeps it current, with the settings that it was written with."""
        declared = ENVIRONMENT in self.request.parts
        if self.releases.purge or (declared and self.settings.environment is None):
            return None
        return self.settings.environment if declared and self.settings.present else self.survey.state.environment

    @property
    def sources(self) -> list[Source]:
        release = [self.snapshot] if self.snapshot else list(self.packages.values())
        return release + [source for _deployment, source in self.custom.deploy] + self.custom.unread

    def loads(self) -> list[Load]:
        repaired = [self.packages[name] for name in self.releases.repair if name in self.packages]
        return [self.staging.load(source, grows_prefix=source not in repaired) for source in self.sources]

    def plan_publication(self) -> Publication | None:
        """None while the release that it would describe is not on the disk."""
        plan = self.releases
        if plan.live and self.survey.problems(plan.live, "toolkit") != []:
            return None
        publisher = Publisher(self.prefix, self.survey, self.pythons)
        return publisher.plan(plan.live, self.custom.order, self.environment, switch=plan.switch, without=plan.remove)

    def after_installing(self) -> None:
        """Look again: the environment is captured from what the installers left."""
        self.survey = take_survey(self.prefix, self.survey.hardware)
        self._require_compatible(self.custom, self.releases.live)

    def check_before_change(self) -> None:
        prefix, survey, plan = self.prefix, self.survey, self.releases
        preflight.require_writable_prefix(prefix)
        for version in plan.remove:
            preflight.require_unused(version, removal.trees_to_remove(survey, version), "removed")
        if plan.repair:
            version = self.settings.version or ""
            preflight.require_unused(version, removal.trees_to_remove(survey, version), "repaired")
        if plan.install:
            preflight.require_installable_prefix(prefix, survey.hardware.driver)
            require_trusted(f"{prefix.root}/{name}" for name in ("ascend-toolkit/latest", "nnal/atb", "cann"))
        touched = {version for version, _component in plan.adopt} | ({self.settings.version} if plan.install else set())
        for toolkit in survey.toolkits:
            if prefix.as_root and toolkit.version in touched:
                manifests.list_files(
                    prefix.root, manifests.release_trees(prefix.root, toolkit.path, toolkit.version), vet=True
                )
        if self.sources:
            self.staging.require_usable()
            require_room(prefix.root, self.staging.folder, room_for(self.loads()))

    def _plan_custom_ops(self) -> CustomPlan:
        survey, settings = self.survey, self.settings
        if self.releases.purge:
            return CustomPlan([], prune=survey.custom_folders)
        if CUSTOM_OPS not in self.request.parts or not settings.present:
            return CustomPlan(survey.state.deployments)
        toolkit = survey.toolkit(self.releases.live)
        chip = self.releases.chip or (toolkit.ops.chip if toolkit and toolkit.ops else None)
        plan = plan_custom_ops(self.supply.custom_packages(), survey, chip, prune=settings.prune)
        self._require_compatible(plan, self.releases.live)
        mended = {deployment.name for deployment, _source in plan.deploy}
        for deployment in plan.order:
            if deployment.name in survey.damaged_deployments and deployment.name not in mended and not plan.unread:
                self.warnings.append(
                    f"The operator package {deployment.name} is damaged. "
                    "List it in cann_custom_ops_packages to mend it."
                )
        return plan

    def _require_compatible(self, plan: CustomPlan, version: str | None) -> None:
        """A listed package that the release would skip stops the run; one that is merely still there does not."""
        toolkit = self.survey.toolkit(version)
        for deployment in plan.order if toolkit else ():
            mismatch = toolkit and compiler_mismatch(deployment, toolkit)
            if mismatch and deployment.name in plan.listed:
                raise CannError(mismatch)
            self.warnings += [mismatch] if mismatch else []

    def _require_compiler(self) -> None:
        settings = self.environment
        if settings is None or settings.cplus_include == "never":
            return
        is_default = settings.cxx == "g++"
        optional = is_default and (settings.cplus_include == "auto" or self.needs.os_packages)
        if not optional and not find_program(expand_home(settings.cxx)):
            raise CannError(
                f"The compiler {settings.cxx} is not on this host, so its headers cannot go into CPLUS_INCLUDE_PATH. "
                "Install it, set cann_environment_cxx, or set cann_environment_cplus_include: never."
            )

    def for_all_parts(self, parts: list[str]) -> Assessment:
        return Assessment(replace(self.request, parts=parts), self.prefix, self.survey.hardware, self.pythons)
