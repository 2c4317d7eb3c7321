"""The vendor's own idea of the default release: `cann`, `latest` and the record outside the prefix."""

from __future__ import annotations

import os

from .._model.errors import CannError
from .._model.installed import Nnal, Toolkit, is_below
from .._model.records import with_fields
from .._model.releases import OLD_LAYOUT
from .._model.state import VendorLinks
from .._model.survey import Survey
from .accounts import require_trusted
from .files import list_folder, point_link, read_record, read_text, remove, remove_if_empty, writable, write_text
from .prefix import vendor_record_path
from .process import run
from .trees import TOOLKIT_RECORD, read_toolkits, vendor_defaults

_SWITCHED_PARTS = ("runtime", "compiler", "opp", "opp_kernel", "toolkit")


def links_name(toolkit: Toolkit, nnal: Nnal | None) -> bool:
    record = read_record(vendor_record_path())
    # A record of another prefix is left alone until we switch: two prefixes would take it from each other.
    stale_record = record.get("install_path") == toolkit.root and record.get("toolkit_installpath") not in (
        _recorded_path(toolkit),
        f"{toolkit.root}/cann" if toolkit.layout != OLD_LAYOUT else None,
    )
    stale_nnal = nnal and os.path.realpath(f"{nnal.root}/nnal/atb/latest") != nnal.path
    return _toolkit_links_name(toolkit) and not stale_record and not stale_nnal


def switch_to(toolkit: Toolkit, nnal: Nnal | None) -> None:
    point_toolkit_links(toolkit)
    if nnal:
        _point_nnal_links(nnal.root, nnal.version)
    write_text(vendor_record_path(), record_text(toolkit, read_text(vendor_record_path()) or ""))


def record_text(toolkit: Toolkit, before: str) -> str:
    return with_fields(before, {"Install_Path": toolkit.root, "Toolkit_InstallPath": _recorded_path(toolkit)})


def point_toolkit_links(toolkit: Toolkit) -> None:
    if _toolkit_links_name(toolkit):
        return
    cann, latest, shared_script = _link_paths(toolkit.root)
    if toolkit.layout == OLD_LAYOUT and _is_real_folder(latest):
        _run_switch_script(toolkit, latest)
        return
    old = toolkit.layout == OLD_LAYOUT
    if not old and not _is_real_folder(cann):
        point_link(cann, toolkit.path)
    if not _is_real_folder(latest):
        point_link(latest, toolkit.path if old else cann)
    if os.path.islink(shared_script) or not os.path.exists(shared_script):
        point_link(shared_script, toolkit.set_env if old else f"{cann}/set_env.sh")


def remember_links(survey: Survey) -> VendorLinks:
    latest = os.path.realpath(f"{survey.root}/nnal/atb/latest")
    nnal = next((nnal.version for nnal in survey.nnals if nnal.path == latest), None)
    return VendorLinks([toolkit.version for toolkit in survey.vendor_defaults], nnal, read_text(vendor_record_path()))


def restore_links(root: str, before: VendorLinks) -> None:
    toolkits = {toolkit.version: toolkit for toolkit in read_toolkits(root)}
    for version in before.toolkits:
        if version in toolkits and not toolkits[version].problems:
            point_toolkit_links(toolkits[version])
    if before.nnal:
        _point_nnal_links(root, before.nnal)
    if before.record is not None and before.record != read_text(vendor_record_path()):
        write_text(vendor_record_path(), before.record)


def clear_way_for_old_layout(root: str) -> None:
    """An old installer would write into a new release through its links, and may refuse another prefix's record."""
    for link in _link_paths(root)[1:]:
        if os.path.islink(link):
            remove(link)
    path = vendor_record_path()
    if os.path.realpath(read_record(path).get("install_path", root)) != root:
        os.replace(path, f"{path}.before-npuops")


def drop_dead_links(root: str) -> None:
    """After a removal: links to nothing, shared scripts with no release left, and the record of an empty prefix."""
    folders = [f"{root}/ascend-toolkit", *(f"{root}/nnal/{name}" for name in list_folder(f"{root}/nnal"))]
    for folder in (root, *folders):
        if os.path.realpath(folder) != folder:
            continue
        for name in list_folder(folder):
            path = f"{folder}/{name}"
            if (folder != root or name == "cann") and os.path.islink(path) and not os.path.exists(path):
                with writable(folder):
                    remove(path)
        if folder != root and _is_real_folder(folder) and set(list_folder(folder)) <= {"set_env.sh"}:
            remove(folder)
    if _is_real_folder(f"{root}/nnal") and set(list_folder(f"{root}/nnal")) <= {"nnal_uninstall.sh"}:
        remove(f"{root}/nnal")
    record = vendor_record_path()
    ours = {"install_path", "toolkit_installpath"}
    if not read_toolkits(root) and read_record(record).get("install_path") == root and set(read_record(record)) <= ours:
        remove(record)
    remove_if_empty(os.path.dirname(record))


def _link_paths(root: str) -> tuple[str, str, str]:
    return f"{root}/cann", f"{root}/ascend-toolkit/latest", f"{root}/ascend-toolkit/set_env.sh"


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _recorded_path(toolkit: Toolkit) -> str:
    return f"{toolkit.root}/ascend-toolkit" if toolkit.layout == OLD_LAYOUT else toolkit.path


def _toolkit_links_name(toolkit: Toolkit) -> bool:
    cann, latest, _shared_script = _link_paths(toolkit.root)
    if toolkit.layout != OLD_LAYOUT:
        return os.path.realpath(cann) == toolkit.path and (
            _is_real_folder(latest) or os.path.realpath(latest) == toolkit.path
        )
    # The vendor switches part by part, so a kill can leave `latest` half way.
    parts = [f"{latest}/{part}" for part in (*_SWITCHED_PARTS, f"{toolkit.arch}-linux/{TOOLKIT_RECORD}")]
    own_parts = [part for part in parts if os.path.islink(part) and os.path.exists(toolkit.path + part[len(latest) :])]
    named = vendor_defaults(toolkit.root, [toolkit]) == [toolkit]
    return named and all(is_below(os.path.realpath(part), toolkit.path) for part in own_parts)


def _run_switch_script(toolkit: Toolkit, latest: str) -> None:
    script = f"{toolkit.path}/create_version_softlink.sh"
    require_trusted([script, f"{latest}/var/manager.sh"])
    finished = run(["bash", script], timeout=900)
    if finished.rc:
        raise CannError(
            f"{script} could not point {latest} at {toolkit.version}: {finished.error_lines()}\n"
            "Remove that release and install it again."
        )
    # The script leaves alone the links that the outer installer made.
    records = f"{toolkit.arch}-linux"
    for name in (TOOLKIT_RECORD, "install.conf", "script", "runtime"):
        link, target = f"{latest}/{records}/{name}", f"{toolkit.path}/{records}/{name}"
        if os.path.exists(target) and (os.path.islink(link) or not os.path.exists(link)):
            point_link(link, os.path.relpath(target, os.path.dirname(link)))


def _point_nnal_links(root: str, version: str) -> None:
    for name in list_folder(f"{root}/nnal"):
        library = f"{root}/nnal/{name}"
        home = f"{library}/{version}"
        if os.path.isdir(home) and os.path.realpath(f"{library}/latest") != os.path.realpath(home):
            point_link(f"{library}/latest", version)
