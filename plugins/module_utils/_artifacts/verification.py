"""The one function that verifies an artifact, on a host or on the controller."""

from __future__ import annotations

import os

from .._base.deletion import delete
from .._base.files import file_sha256
from .._base.pure.errors import CannError, DamagedCopyError
from .heads import is_zip, read_header
from .inspection import CUSTOM_LIMITS, RELEASE_LIMITS, Inspection, inspect_package
from .pure.artifact import FROM_HUAWEI, HOST, OPERATOR, SNAPSHOT, WHEEL, Artifact
from .pure.signatures import UNCHECKED, UNSIGNED, accept
from .signatures import check_signature
from .store import Checked, Store
from .zips import unpack_zip


def verify(artifact: Artifact, store: Store, roots: str = "", *, signed_only: bool = False) -> Checked:
    """Check the stored file against its checksum, its pins, its signature and its own header. Delete it if it fails."""
    path = store.take(artifact)
    try:
        sha256 = file_sha256(path)
        if artifact.sha256 not in (None, sha256):
            raise _changed(artifact)
        if artifact.kind in (SNAPSHOT, WHEEL):
            checked = Checked(artifact, path, sha256)
        else:
            checked = _open_package(artifact, store, sha256, roots, signed_only)
        artifact.require_pinned(checked.bundle_sha256, checked.sha256)
    except CannError:
        delete(path)
        raise
    return checked


def _changed(artifact: Artifact) -> CannError:
    kind = CannError if artifact.place == HOST else DamagedCopyError
    if artifact.kind == SNAPSHOT:
        return kind(
            f"The snapshot {artifact.name} is damaged: it does not match its checksum. "
            "Delete it, so that the installers are used, or make it again with snapshot.yml."
        )
    return kind(f"{artifact.name} changed on its way to the host. Run the play again.")


def _open_package(artifact: Artifact, store: Store, sha256: str, roots: str, signed_only: bool) -> Checked:
    path, run, zipped = store.path(artifact), store.run_path(artifact), is_zip(store.path(artifact))
    delete(run)
    if zipped:
        signature = _unzip(artifact, store, roots)
    else:
        artifact.require_pinned(sha256)  # before the long step
        os.symlink(path, run)
        signature = UNSIGNED
    if artifact.kind in FROM_HUAWEI:
        accept(artifact, signature, required=signed_only)
    if artifact.run_sha256:
        found = Inspection(read_header(run, artifact.name), artifact.run_sha256, {}, None)
    else:
        limits = CUSTOM_LIMITS if artifact.kind == OPERATOR else RELEASE_LIMITS
        found = inspect_package(run, artifact.name, limits, None if zipped else sha256)
    if artifact.custom and artifact.custom.sha256 != found.sha256:
        raise _changed(artifact)
    verdict = signature if artifact.kind in FROM_HUAWEI else None
    return Checked(
        artifact, run, found.sha256, sha256 if zipped else None, found.header, found.sizes, found.custom, verdict
    )


def _unzip(artifact: Artifact, store: Store, roots: str) -> str:
    """Put the .run in its place, and return the verdict on its signature."""
    scratch, signature = store.fresh_scratch(), artifact.signature
    try:
        unpacked = unpack_zip(store.path(artifact), artifact.name, artifact.member, scratch)
        if not signature and artifact.kind in FROM_HUAWEI:
            try:
                signature = check_signature(unpacked, artifact.name, roots, scratch)
            except CannError:
                if not artifact.is_vouched_for:
                    raise
                signature = UNCHECKED
        os.rename(unpacked.run, store.run_path(artifact))
    finally:
        delete(scratch)
    return signature or UNSIGNED
