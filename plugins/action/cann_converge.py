"""The controller's side of a run: read the variables, ask the host, and bring what it lacks."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from typing import Any

from ansible.utils.display import Display

from ..module_utils._model.errors import CannError, DamagedCopyError
from ..module_utils._model.request import Request
from ..module_utils._model.settings import PARTS, TOOLKIT, read_settings
from ..module_utils._model.sources import digest_of
from ..module_utils._model.summary import summarise
from ..plugin_utils._action import CannAction
from ..plugin_utils._host_code import pack_host_code
from ..plugin_utils._remote import Remote
from ..plugin_utils._request import build_request, secret_urls
from ..plugin_utils._transfers import Transfers
from ..plugin_utils._variables import CONVERGE_ROLES, controller_path, read_variables_of, spec_of

# A download, a delivery and one more try after a damaged resume fit well within this.
MAX_ROUNDS = 8
# Read once, before Ansible forks a worker for each host.
HOST_CODE = pack_host_code()
SPEC = spec_of(CONVERGE_ROLES)


class ActionModule(CannAction):
    def perform(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        spec = {"parts": {"type": "list", "elements": "str", "choices": list(PARTS), "default": list(PARTS)}}
        parts = self.validate_argument_spec(spec)[1]["parts"]
        variables = read_variables_of(self, task_vars, SPEC)
        settings = read_settings(variables)
        request = build_request(settings, parts, partial(controller_path, self, task_vars))

        # The roles of one play share a survey, for as long as they ask the same of the same account.
        play, task = self._task.get_play()._uuid, self._task
        asked = digest_of(request.settings, request.custom_sources, task.delegate_to, task.check_mode, self._account())
        survey = task_vars.get("ansible_facts", {}).get("cann_survey", {})
        survey = survey if survey.get("play") == play else {}
        if survey.get("settled") and survey["asked"] == asked and not set(parts) & set(survey["parts"]):
            shared = {**survey, "parts": survey["parts"] + parts}
            return {
                "changed": False,
                "steps": [],
                "summary": survey["summary"],
                "ansible_facts": {"cann_survey": shared},
            }
        request.release_predicted = TOOLKIT not in parts and bool(survey.get("predicted"))

        remote = Remote(self, task_vars)
        result = self._converge(remote, request, Transfers(remote, request, secret_urls(settings), variables))
        if result.get("failed"):
            return result
        for notice in result["notices"]:
            Display().warning(f"{remote.host}: {notice}")
        facts = result.pop("facts")
        result["summary"] = summarise(facts, result["overlaps"])
        survey = {
            "play": play,
            "asked": asked,
            "parts": parts,
            "settled": result.pop("settled"),
            "predicted": request.release_predicted or (task.check_mode and result["changed"] and TOOLKIT in parts),
            "summary": result["summary"],
        }
        result.setdefault("ansible_facts", {}).update(cann=facts, cann_survey=survey)
        diffs = result.pop("diff")
        if task.diff and result["changed"]:
            result["diff"] = [{"prepared": "\n".join(result["steps"]) + "\n"}, *diffs]
        return result

    def _account(self) -> tuple[Any, ...]:
        become = self._connection.become
        return self._play_context.remote_user, become and become.get_option("become_user")

    def _converge(self, remote: Remote, request: Request, transfers: Transfers) -> dict[str, Any]:
        for number in range(MAX_ROUNDS):
            arguments = {"code": HOST_CODE, "request": asdict(request), "expect_work": number > 0}
            result = remote.job("cann_converge", arguments)
            if "transfers" in result:
                transfers.carry_out(result["root"], result["transfers"])
            elif result.get("error") == DamagedCopyError.__name__ and not transfers.started_afresh:
                remote.say("a copy from an earlier run is damaged, so it is fetched again")
                transfers.started_afresh = True
            else:
                return result
        raise CannError("The staged packages keep disappearing. Let other runs on this host end, then run again.")
