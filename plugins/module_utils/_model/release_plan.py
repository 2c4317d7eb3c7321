"""Decide what happens to the releases in a prefix."""

from __future__ import annotations

from dataclasses import dataclass, field

from .errors import CannError
from .releases import COMPONENTS, NEW_LAYOUT, OLD_LAYOUT, series_of
from .request import Request
from .settings import ENVIRONMENT, TOOLKIT, Settings
from .survey import Survey


@dataclass
class ReleasePlan:
    live: str | None  # the release that users get afterwards
    switch: bool = False  # whether the vendor's links must name it
    chip: str | None = None
    install: list[str] = field(default_factory=list)  # components of the wanted release
    repair: list[str] = field(default_factory=list)  # those of them that are there, but not whole
    adopt: list[tuple[str, str]] = field(default_factory=list)  # version and component
    remove: list[str] = field(default_factory=list)  # versions
    purge: bool = False  # and then everything else that the collection wrote


def plan_releases(request: Request, survey: Survey) -> ReleasePlan:
    settings, version = request.settings, request.settings.version
    current = survey.current_release()
    if not settings.present:
        return _plan_removal(settings, survey) if TOOLKIT in request.parts else ReleasePlan(current)
    plan = ReleasePlan(current, chip=_chip(settings, survey))
    if version and TOOLKIT in request.parts:
        _plan_install(plan, settings, survey, version)
    if version and settings.activate and {TOOLKIT, ENVIRONMENT} & set(request.parts):
        plan.live, plan.switch = version, True
    elif version and not current:
        plan.live = version if settings.activate else None
    elif version and not settings.activate and not survey.state.active and current == version:
        staged = survey.state.releases.get(version, {}).get("toolkit")
        plan.live = None if staged and not staged.adopted else current
    if not request.release_predicted:
        _require_live_release(plan, settings, survey)
    if TOOLKIT in request.parts:
        plan.adopt = [
            (release, component)
            for release in dict.fromkeys(filter(None, (version, plan.live)))
            for component in COMPONENTS
            if component not in survey.state.releases.get(release, {})
            and survey.problems(release, component) == []
            and not (release == version and component in plan.install)
        ]
    return plan


def _chip(settings: Settings, survey: Survey) -> str | None:
    found = survey.hardware.chip
    if settings.chip and found and settings.chip != found:
        hint = " A first-generation 910 shows as 910B, with no digit after it, in npu-smi." if found == "910" else ""
        raise CannError(
            f"cann_toolkit_chip is {settings.chip}, but this host's chip is {found}.{hint} "
            f'Remove the setting, or set it to "{found}".'
        )
    return settings.chip or found


def _plan_install(plan: ReleasePlan, settings: Settings, survey: Survey, version: str) -> None:
    problems = {component: survey.problems(version, component) for component in COMPONENTS}
    wanted = {"toolkit", *settings.components} | {component for component in COMPONENTS if problems[component]}
    needed = {component for component in wanted if problems[component] != []}
    if "toolkit" in needed and problems["ops"] is not None:
        needed.add("ops")  # a toolkit re-install may take the ops with it
    plan.install = [component for component in COMPONENTS if component in needed]
    plan.repair = [component for component in plan.install if problems[component] is not None]
    if "ops" in wanted | needed:
        _settle_ops_chip(plan, survey, version)
    if not plan.install:
        return
    if problems["toolkit"] is None and "toolkit" not in settings.components:
        raise CannError(f"The toolkit {version} is not in {survey.root}. Add toolkit to cann_toolkit_components.")
    older = [toolkit.version for toolkit in survey.toolkits if toolkit.layout == OLD_LAYOUT]
    if older and "toolkit" in needed and series_of(version).layout == NEW_LAYOUT and not settings.force:
        raise CannError(
            f"{survey.root} holds CANN {', '.join(older)} in the layout from before 8.5, where Huawei warns that "
            f"installing {version} may fail. Choose another cann_root, or set cann_toolkit_force: true to go ahead."
        )
    if not settings.accept_eula:
        raise CannError(
            f"Installing CANN {version} accepts Huawei's licence (EULA). "
            "Read it, then set cann_toolkit_accept_eula: true."
        )


def _settle_ops_chip(plan: ReleasePlan, survey: Survey, version: str) -> None:
    installed = {toolkit.version: toolkit.ops.chip for toolkit in survey.toolkits if toolkit.ops and toolkit.ops.chip}
    record = survey.state.releases.get(version, {}).get("ops")
    plan.chip = plan.chip or installed.get(version) or (record.chip if record else None)
    for release, chip in installed.items():
        if plan.chip and chip != plan.chip and (release == version or "ops" in plan.install):
            raise CannError(
                f"CANN {release} in {survey.root} has ops for {chip}, and {plan.chip} is wanted. One prefix holds ops "
                "for one chip. Remove that release (cann_toolkit_state: absent), or choose another cann_root."
            )
    if "ops" in plan.install and not plan.chip:
        raise CannError(
            "No Ascend chip was found on this host (neither on the PCI bus nor by npu-smi), and the ops package "
            "depends on it. Set cann_toolkit_chip, such as 910b, or leave ops out of cann_toolkit_components."
        )


def _require_live_release(plan: ReleasePlan, settings: Settings, survey: Survey) -> None:
    if plan.live is None and not settings.version:
        found = "; ".join(problem for toolkit in survey.toolkits for problem in toolkit.problems)
        raise CannError(
            f"{survey.root} holds no whole CANN release{f' ({found})' if found else ''}. "
            "Set cann_toolkit_version to install one, or cann_root to the prefix that has one."
        )
    if plan.live is None or (plan.install and plan.live == settings.version):
        return
    problems = survey.problems(plan.live, "toolkit")
    if problems is None:
        raise CannError(f"CANN {plan.live} is not installed in {survey.root}. Run the cann_toolkit role first.")
    if plan.live != survey.state.active:
        problems = [problem for component in COMPONENTS for problem in survey.problems(plan.live, component) or []]
    if problems:
        raise CannError(
            f"CANN {plan.live} in {survey.root} is not whole: {'; '.join(problems[:5])}. "
            f'Run site.yml with cann_toolkit_version: "{plan.live}" to repair it.'
        )


def _plan_removal(settings: Settings, survey: Survey) -> ReleasePlan:
    records = survey.state.releases
    if settings.version:
        known = {*records, *survey.release_folders, *(toolkit.version for toolkit in survey.toolkits)}
        remove = [settings.version] if settings.version in known else []
    else:
        remove = [version for version, parts in records.items() if "toolkit" in parts and not parts["toolkit"].adopted]
    live = survey.current_release(without=tuple(remove))
    in_use = {survey.state.active, *(toolkit.version for toolkit in survey.vendor_defaults)}
    return ReleasePlan(live, switch=bool(live and in_use & set(remove)), remove=remove, purge=not settings.version)
