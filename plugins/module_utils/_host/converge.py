"""One call of the converge module: survey, plan, and either report, ask for packages, or apply."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Callable

from .._model.custom_plan import overlaps
from .._model.errors import CannError
from .._model.request import Request
from .._model.settings import PARTS
from . import releases
from .accounts import current_account
from .assessment import Assessment
from .facts import facts_of, find_roots
from .hardware import read_hardware
from .jobs import Job, is_locked, locked
from .links import remember_links
from .prefix import Prefix
from .preflight import require_sound_prefix
from .publication import Publication, publish
from .python import Pythons
from .results import result_of
from .steps import Step, Steps
from .survey import take_survey


def serve(arguments: dict[str, Any]) -> dict[str, Any]:
    request, check_mode = Request.from_data(arguments["request"]), arguments["_ansible_check_mode"]
    return result_of(lambda: _converge(request, arguments["job"], check_mode, arguments["expect_work"]))


def _converge(request: Request, job_name: str, check_mode: bool, expect_work: bool) -> dict[str, Any]:
    """`expect_work` skips the look that an earlier call has just taken."""
    prefix = Prefix(request.settings.root)
    require_sound_prefix(prefix)
    run = Run(request, prefix)
    job = Job(prefix.jobs, job_name)
    # What another run is doing, or has left half done, cannot be judged from outside the lock.
    busy = job.exists() or is_locked(prefix.lock) or prefix.read_state().links_to_restore
    if check_mode or not (expect_work or busy):
        result = run.look(check_mode=check_mode)
        if result:
            return result
    return job.run(run.apply)


class Run:
    def __init__(self, request: Request, prefix: Prefix) -> None:
        self._request, self._prefix, self._pythons = request, prefix, Pythons()
        self._assessment: Assessment | None = None

    def look(self, *, check_mode: bool) -> dict[str, Any] | None:
        """None if there is work, and all that it needs is here."""
        plan = self._assess(may_clean=not check_mode)
        changes, publication = _pending(plan)
        if changes:
            plan.check_before_change()
        if check_mode or not changes:
            return self._report(plan, changes, publication, applied=False)
        return _transfers(plan)

    def apply(self, progress: Callable[[str], None]) -> dict[str, Any]:
        prefix = self._prefix
        with locked(prefix.lock, progress):
            changes = ["put the vendor's links back"] if prefix.read_state().links_to_restore else []
            releases.put_links_back(prefix)
            plan = self._assess(may_clean=True)
            steps = Steps(plan)
            installing, removing = steps.before_publication(), steps.after_publication()
            if installing or removing:
                plan.check_before_change()
            wanted = _transfers(plan)
            if wanted:
                return wanted
            try:
                _take(steps.checks() + installing, progress)
                plan.staging.clean(plan.supply.offered)
                progress("write the environment")
                publication = self._publish(plan)
            except Exception:
                with contextlib.suppress(CannError, OSError):  # the first error is the one to tell
                    plan.staging.clean(plan.supply.offered)
                    releases.put_links_back(prefix)
                raise
            changes += [step.text for step in installing] + _publication_changes(plan, publication)
            _take(removing, progress)
            plan.survey = take_survey(prefix, plan.survey.hardware)
            return self._report(plan, changes + [step.text for step in removing], publication, applied=True)

    def _assess(self, *, may_clean: bool) -> Assessment:
        hardware = self._assessment.survey.hardware if self._assessment else read_hardware()
        plan = self._assessment = Assessment(self._request, self._prefix, hardware, self._pythons)
        try:
            plan.make_plan()
        except CannError:
            if may_clean:  # or a bad download would be judged again, and never fetched again
                plan.staging.clean([source for source in plan.supply.offered if source.setting], scratch=False)
            raise
        return plan

    def _publish(self, plan: Assessment) -> Publication | None:
        if not (plan.releases.switch and plan.releases.live == plan.settings.version):
            releases.put_links_back(self._prefix)
        plan.after_installing()
        publication = plan.plan_publication()
        if publication:
            if publication.switch and not plan.survey.state.links_to_restore:
                state = self._prefix.read_state()
                state.links_to_restore = remember_links(plan.survey)
                self._prefix.write_state(state)
            publish(self._prefix, publication)
        return publication

    def _report(
        self, plan: Assessment, changes: list[str], publication: Publication | None, *, applied: bool
    ) -> dict[str, Any]:
        warnings = plan.warnings + (publication.warnings if publication else [])
        return {
            "changed": bool(changes),
            "steps": changes,
            "diff": [edit.diff() for edit in publication.edits] if publication else [],
            "notices": list(dict.fromkeys(warnings)),
            "overlaps": overlaps(plan.custom.order),
            "facts": facts_of(self._prefix, plan.survey, find_roots(current_account().home)),
            "settled": (applied or not changes) and _other_roles_have_no_work(plan),
        }


def _pending(plan: Assessment) -> tuple[list[str], Publication | None]:
    steps = Steps(plan)
    publication = plan.plan_publication()
    changes = [step.text for step in steps.before_publication()] + _publication_changes(plan, publication)
    changes += [step.text for step in steps.after_publication()]
    if not changes and plan.staging.leftovers(plan.supply.offered):
        changes.append(f"clean {plan.staging.folder}")
    return changes, publication


def _publication_changes(plan: Assessment, publication: Publication | None) -> list[str]:
    if publication is None:
        return [f"write {plan.prefix.script}"] if plan.environment else []
    changes = [f"point the vendor's links at {publication.switch[0].version}"] if publication.switch else []
    changes += [f"{'remove' if edit.after is None else 'write'} {edit.path}" for edit in publication.edits]
    purged_already = plan.releases.purge and not os.path.exists(plan.prefix.state_file)
    if not changes and publication.state != plan.survey.state and not purged_already:
        changes.append(f"write {plan.prefix.state_file}")
    return changes


def _transfers(plan: Assessment) -> dict[str, Any] | None:
    if plan.sources:
        plan.staging.create()
    transfers = plan.supply.transfers(plan.sources)
    return {"transfers": transfers, "root": plan.prefix.root} if transfers else None


def _take(steps: list[Step], progress: Callable[[str], None]) -> None:
    for number, step in enumerate(steps, 1):
        progress(f"{step.text} (step {number} of {len(steps)})")
        step.take()


def _other_roles_have_no_work(plan: Assessment) -> bool:
    """Lets the next role of a play answer without calling the host."""
    if set(plan.request.parts) == set(PARTS):
        return True
    try:
        whole = plan.for_all_parts(list(PARTS))
        whole.make_plan()
        return not _pending(whole)[0]
    except CannError:
        return False
