"""Remove a release. No link is followed out of the prefix, and users' own files are kept."""

from __future__ import annotations

import os
import tempfile

from .._model.installed import is_below
from .._model.releases import OLD_LAYOUT, home_of, series_of
from .._model.state import REMOVING, ComponentRecord
from .._model.survey import Survey
from .accounts import require_trusted
from .files import list_folder, remove, walk, writable
from .links import drop_dead_links
from .manifests import Manifest, list_files, release_trees
from .prefix import Prefix
from .preflight import inside_prefix
from .process import run
from .trees import read_toolkits


def trees_to_remove(survey: Survey, version: str) -> list[str]:
    toolkit = survey.toolkit(version)
    named = home_of(survey.root, version)
    home = toolkit.path if toolkit and is_below(toolkit.path, survey.root) else named
    return [path for path in release_trees(survey.root, home, version) if os.path.lexists(path)]


def remove_release(prefix: Prefix, survey: Survey, version: str, timeout: int) -> list[str]:
    """Returns what the user should know."""
    trees = trees_to_remove(survey, version)
    inside = [tree for tree in trees if inside_prefix(prefix, tree) and not os.path.islink(tree)]
    notes = [f"{tree} is outside the prefix, and stays." for tree in map(os.path.realpath, {*trees} - {*inside})]
    state = prefix.read_state()
    record = state.releases.setdefault(version, {}).setdefault("toolkit", ComponentRecord(REMOVING, adopted=True))
    manifest = Manifest(prefix, version, trees[0] if trees else "")
    record.status = REMOVING
    prefix.write_state(state)
    for tree in inside:
        _cut_links_out(prefix, tree)
    kept = _keep_users_files(prefix, version, inside, manifest)
    notes += [f"Files that were added to CANN {version} are kept in {kept}."] if kept else []
    if series_of(version).layout == OLD_LAYOUT:
        _tell_latest(prefix, inside, timeout)
    for tree in trees:
        if inside_prefix(prefix, os.path.dirname(tree)) and os.path.lexists(tree):
            with writable(os.path.dirname(tree)):
                remove(tree)
    _drop_unused_latest(prefix)
    drop_dead_links(prefix.root)
    for path in (manifest.path, *(f"{prefix.logs}/{name}-{version}.log" for name in state.releases.pop(version))):
        remove(path)
    prefix.write_state(state)
    return notes


def _cut_links_out(prefix: Prefix, tree: str) -> None:
    """The vendor's uninstaller would delete through them."""
    for link in [entry.path for entry in walk(tree) if entry.is_symlink()]:
        if not inside_prefix(prefix, link):
            with writable(os.path.dirname(link)):
                os.unlink(link)


def _keep_users_files(prefix: Prefix, version: str, trees: list[str], manifest: Manifest) -> str | None:
    """Without a manifest, only packages in opp/vendors are known to be the user's."""
    files = [path for path, stamp in list_files(prefix.root, trees).items() if stamp and not path.endswith(".pyc")]
    added = [path for path in files if (path not in manifest.files if manifest.files else "/opp/vendors/" in path)]
    if not added:
        return None
    folder = tempfile.mkdtemp(prefix=f"kept-from-{version}-", dir=prefix.root)
    for path in added:
        os.makedirs(os.path.dirname(f"{folder}/{path}"), exist_ok=True)
        with writable(os.path.dirname(f"{prefix.root}/{path}")):
            os.rename(f"{prefix.root}/{path}", f"{folder}/{path}")
    return folder


def _tell_latest(prefix: Prefix, trees: list[str], timeout: int) -> None:
    """Only the vendor's uninstaller keeps the books in `latest`. Whatever it fails to delete, we delete."""
    for script in filter(os.path.isfile, (f"{tree}/cann_uninstall.sh" for tree in trees)):
        require_trusted([script])
        list_files(prefix.root, [os.path.dirname(script)], vet=True)
        run(["bash", script], timeout=timeout)


def _drop_unused_latest(prefix: Prefix) -> None:
    folder = f"{prefix.root}/ascend-toolkit"
    latest = f"{folder}/latest"
    old_left = any(toolkit.layout == OLD_LAYOUT for toolkit in read_toolkits(prefix.root))
    if not old_left and os.path.realpath(latest) == latest and "latest" in list_folder(folder):
        remove(latest)
        remove(f"{folder}/set_env.sh")
