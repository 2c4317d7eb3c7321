"""Look at a prefix once, and hold the disk against our own record."""

from __future__ import annotations

import os

from .._model.installed import Hardware
from .._model.survey import Survey
from .custom_ops import is_intact
from .files import list_folder
from .prefix import Prefix
from .trees import missing_files, read_nnals, read_toolkits, vendor_defaults


def take_survey(prefix: Prefix, hardware: Hardware) -> Survey:
    state = prefix.read_state()
    toolkits = read_toolkits(prefix.root)
    survey = Survey(
        root=prefix.root,
        hardware=hardware,
        state=state,
        toolkits=toolkits,
        nnals=read_nnals(prefix.root),
        vendor_defaults=vendor_defaults(prefix.root, toolkits),
        release_folders=_release_folders(prefix.root),
        custom_folders=list_folder(prefix.custom_ops),
        damaged_deployments=[item.name for item in state.deployments if not is_intact(prefix, item)],
    )
    for version, records in state.releases.items():
        for component, record in records.items():
            found = survey.component(version, component)
            if found:
                lost = missing_files([os.path.join(prefix.root, library) for library in record.libraries])
                found.problems = list(dict.fromkeys(found.problems + lost))
    return survey


def _release_folders(root: str) -> list[str]:
    new = [name[len("cann-") :] for name in list_folder(root) if name.startswith("cann-")]
    return new + list_folder(f"{root}/ascend-toolkit")
