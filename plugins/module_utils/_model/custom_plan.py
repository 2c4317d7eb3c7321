"""Decide which operator packages are deployed, and in what order."""

from __future__ import annotations

from dataclasses import dataclass, field

from .chips import kernel_folder_of
from .errors import CannError
from .installed import Toolkit
from .records import in_abi_range
from .settings import CustomEntry
from .sources import CONTROLLER, HOST, Source
from .state import Deployment
from .survey import Survey
from .urls import is_url


@dataclass
class CustomPlan:
    order: list[Deployment]  # afterwards, first wins
    listed: list[str] = field(default_factory=list)  # names
    deploy: list[tuple[Deployment, Source]] = field(default_factory=list)
    unread: list[Source] = field(default_factory=list)  # URLs that must be downloaded before more can be said
    remove: list[Deployment] = field(default_factory=list)
    prune: list[str] = field(default_factory=list)  # folder names


def plan_custom_ops(
    listed: list[tuple[CustomEntry, Source]], survey: Survey, chip: str | None, *, prune: bool
) -> CustomPlan:
    current = {deployment.name: deployment for deployment in survey.state.deployments}
    plan = CustomPlan([])
    claimed: dict[str, str] = {}
    for entry, source in listed:
        name = entry.name or (source.custom.vendor if source.custom else None)
        if not entry.present and not entry.name:
            name = _deployed_name(source, current)
        if name in claimed:
            raise CannError(
                f"{claimed[name]} and {source.location or name} in cann_custom_ops_packages are both named {name}, "
                "so one would replace the other. Give each its own `name`."
            )
        if name:
            claimed[name] = source.location or name
        if not entry.present:
            plan.remove += [current[name]] if name in current else []
        elif source.usable().custom is None:
            plan.unread.append(source)
            plan.order += [current[name]] if name in current else []
        else:
            wanted = _deployment(name or "", entry, source)
            _require_fit(wanted, source.name, survey.hardware.arch, chip)
            before = current.get(wanted.name)
            if before and not entry.name:
                _require_same_package(before, wanted, source.name)
            if not before or before.folder != wanted.folder or before.name in survey.damaged_deployments:
                plan.deploy.append((wanted, source))
            elif source.place == CONTROLLER and not is_url(source.location):
                wanted = before  # another controller keeps the same file at another path
            plan.order.append(wanted)
    plan.listed = list(claimed)
    plan.order += [deployment for name, deployment in current.items() if name not in claimed]
    if prune:
        keep = {deployment.folder for deployment in (*plan.order, *plan.remove)}
        plan.prune = [folder for folder in survey.custom_folders if folder not in keep]
    return plan


def _deployed_name(source: Source, current: dict[str, Deployment]) -> str | None:
    """Never another package that merely has the same vendor name."""
    for deployment in current.values():
        if deployment.source == source.location or (
            source.custom and source.custom.sha256 == deployment.package.sha256
        ):
            return deployment.name
    namesake = current.get(source.custom.vendor) if source.custom else None
    if namesake and source.custom and set(namesake.package.operators) <= set(source.custom.operators):
        return namesake.name
    return None


def _deployment(name: str, entry: CustomEntry, source: Source) -> Deployment:
    package = source.custom
    assert package
    if entry.sha256 and entry.sha256 not in (package.sha256, package.bundle_sha256):
        raise CannError(
            f"{source.name} has the SHA-256 checksum {package.bundle_sha256 or package.sha256}, but "
            f"cann_custom_ops_packages gives {entry.sha256}. Get the file again, or update its sha256."
        )
    return Deployment(name, source.location, package, source.identity if source.place == HOST else None)


def _require_fit(deployment: Deployment, file_name: str, arch: str, chip: str | None) -> None:
    package = deployment.package
    if package.architectures and arch not in package.architectures:
        raise CannError(
            f"{file_name} was built for an {' or '.join(package.architectures)} CPU, and this host is {arch}. "
            f"Build it on an {arch} host."
        )
    if chip and package.socs and kernel_folder_of(chip) not in package.socs:
        raise CannError(
            f"{file_name} has operators for {', '.join(package.socs)} only, and this host's chip is {chip}. "
            f"Build it with {kernel_folder_of(chip)} in ASCEND_COMPUTE_UNIT."
        )


def _require_same_package(before: Deployment, wanted: Deployment, file_name: str) -> None:
    dropped = sorted(set(before.package.operators) - set(wanted.package.operators))
    if dropped:
        raise CannError(
            f"{file_name} would replace the deployed package {before.name} and drop {', '.join(dropped)}, so it is "
            f"probably another package. Give it its own `name`, or write `name: {before.name}` to replace it."
        )


def compiler_mismatch(deployment: Deployment, toolkit: Toolkit) -> str | None:
    built_by = deployment.package.compiler_version
    if in_abi_range(built_by, toolkit.opp_abi_range):
        return None
    return (
        f"The operator package {deployment.name} ({deployment.source}) was built by compiler version {built_by}, "
        f"and CANN {toolkit.version} skips all but {toolkit.opp_abi_range}. Build it again with this release."
    )


def overlaps(order: list[Deployment]) -> list[str]:
    """Which package wins where two have one operator or one vendor name."""
    notes = []
    providers: dict[str, list[str]] = {}
    for deployment in order:
        for operator in deployment.package.operators:
            providers.setdefault(f"the operator {operator}", []).append(deployment.name)
        providers.setdefault(f"the vendor name {deployment.package.vendor}", []).append(deployment.name)
    for subject, names in providers.items():
        if len(names) > 1:
            notes.append(f"{', '.join(names)} share {subject}: {names[0]} wins, being first in the list")
    return notes
