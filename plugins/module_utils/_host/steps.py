"""A plan as steps: check mode prints them, and a real run takes them in order."""

from __future__ import annotations

import os
from functools import partial
from typing import Callable, NamedTuple

from .._model.sources import Source
from .._model.state import Deployment
from . import custom_ops, packages, prerequisites, releases, removal, snapshots
from .assessment import Assessment
from .files import remove, remove_if_empty
from .installer import Installer
from .links import links_name, switch_to
from .preflight import processes_using
from .staging import Checked
from .survey import take_survey


class Step(NamedTuple):
    text: str
    take: Callable[[], None]


class Steps:
    def __init__(self, assessment: Assessment) -> None:
        self._plan, self._prefix, self._settings = assessment, assessment.prefix, assessment.settings
        self._installer = Installer(assessment.prefix, assessment.staging, assessment.settings.timeout)
        self._checked: dict[str, Checked] = {}

    def checks(self) -> list[Step]:
        """Every package is checked before anything changes."""
        plan = self._plan
        steps = [
            Step(f"check {s.name}", partial(self._check, s, packages.RELEASE_LIMITS)) for s in plan.packages.values()
        ]
        steps += [
            Step(f"check {s.name}", partial(self._check, s, packages.CUSTOM_LIMITS)) for _d, s in plan.custom.deploy
        ]
        if plan.snapshot:
            steps.append(Step(f"check {plan.snapshot.name}", partial(snapshots.check, plan.staging, plan.snapshot)))
        return steps

    def before_publication(self) -> list[Step]:
        """None of these changes what a login gets."""
        return self._prerequisites() + self._adoptions() + self._installs() + self._deployments()

    def after_publication(self) -> list[Step]:
        """Nothing is deleted while the script still names it."""
        plan = self._plan
        steps = [Step(f"remove CANN {version}", partial(self._remove, version)) for version in plan.releases.remove]
        folders = {item.folder: "remove the operator package" for item in plan.custom.remove}
        for folder, verb in {**folders, **dict.fromkeys(plan.custom.prune, "prune")}.items():
            users = processes_using([f"{self._prefix.custom_ops}/{folder}"])
            if users:
                plan.warnings.append(f"{folder} is off the path, but stays on disk: {', '.join(users[:5])} uses it.")
            else:
                steps.append(Step(f"{verb} {folder}", partial(custom_ops.remove_folder, self._prefix, folder)))
        if plan.releases.purge and os.path.lexists(self._prefix.private):
            steps.append(Step(f"remove {self._prefix.private}", self._purge))
        return steps

    def _prerequisites(self) -> list[Step]:
        needs, steps = self._plan.needs, []
        if needs.os_packages:
            install = partial(prerequisites.install_os_packages, needs.os_packages)
            steps.append(Step(f"install the OS packages {', '.join(needs.os_packages)}", install))
        if needs.python_modules:
            python = self._plan.pythons[self._settings.python]
            install = partial(prerequisites.install_python_modules, python, needs.python_modules)
            steps.append(Step(f"install {', '.join(needs.python_modules)} into {python.path}", install))
        for name, group in needs.memberships:
            steps.append(Step(f"add {name} to the group {group}", partial(prerequisites.join_group, name, group)))
        return steps

    def _adoptions(self) -> list[Step]:
        by_release: dict[str, list[str]] = {}
        for version, component in self._plan.releases.adopt:
            by_release.setdefault(version, []).append(component)
        return [
            Step(f"adopt CANN {version} ({', '.join(components)})", partial(self._adopt, version, components))
            for version, components in by_release.items()
        ]

    def _installs(self) -> list[Step]:
        plan = self._plan
        if plan.snapshot:
            return [Step(f"restore the snapshot {plan.snapshot.name}", partial(self._restore, plan.snapshot))]
        return [
            Step(
                f"{'repair with' if name in plan.releases.repair else 'install'} {source.name}",
                partial(self._install, name),
            )
            for name, source in plan.packages.items()
        ]

    def _deployments(self) -> list[Step]:
        custom = self._plan.custom
        steps = [Step(f"deploy {s.name} as {d.folder}", partial(self._deploy, d, s)) for d, s in custom.deploy]
        # Seen only in check mode: a real run downloads first, then plans again.
        return steps + [Step(f"download and deploy {source.location}", lambda: None) for source in custom.unread]

    def _release(self, version: str | None) -> releases.Release:
        return releases.Release(self._prefix, self._plan.survey.hardware, version or "")

    def _check(self, source: Source, limits: packages.Limits) -> None:
        name = source.staged_name
        self._checked[name] = self._plan.staging.check(source, limits, self._plan.request.sound.get(name))

    def _adopt(self, version: str, components: list[str]) -> None:
        self._release(version).adopt(components)

    def _install(self, component: str) -> None:
        plan = self._plan
        package = self._checked[plan.packages[component].staged_name]
        self._release(self._settings.version).install(
            self._installer, component, package, plan.installer_python(), plan.releases.chip, force=self._settings.force
        )

    def _restore(self, source: Source) -> None:
        release = self._release(self._settings.version)
        snapshots.restore(release, self._plan.staging, source, self._plan.releases.chip, self._settings.timeout)

    def _deploy(self, deployment: Deployment, source: Source) -> None:
        plan = self._plan
        version = plan.releases.live or self._settings.version
        if plan.releases.install and plan.survey.problems(version or "", "toolkit") != []:
            plan.after_installing()
        toolkit = plan.survey.toolkit(version)
        package, set_env = self._checked[source.staged_name], toolkit.set_env if toolkit else None
        custom_ops.deploy(self._prefix, self._installer, deployment, package, plan.installer_python(), set_env)

    def _remove(self, version: str) -> None:
        plan = self._plan
        plan.warnings += removal.remove_release(self._prefix, plan.survey, version, self._settings.timeout)
        survey = take_survey(self._prefix, plan.survey.hardware)
        live, nnal = survey.toolkit(plan.releases.live), survey.nnal(plan.releases.live)
        if live and not links_name(live, nnal):  # the vendor's uninstaller picks a successor of its own
            switch_to(live, nnal)

    def _purge(self) -> None:
        remove(self._plan.staging.folder)
        remove(self._prefix.private)
        remove_if_empty(self._prefix.custom_ops, self._prefix.root)
