"""What a release stored opens whole. Each numbered folder is a sample of that format, and is never edited."""

import json
import shutil
from pathlib import Path

import pytest

from plugins.module_utils._host.catalog import read_catalog
from plugins.module_utils._host.custom_ops import is_intact
from plugins.module_utils._host.manifests import Manifest
from plugins.module_utils._host.prefix import Prefix
from plugins.module_utils._model.snapshots import Fit
from plugins.module_utils._model.state import ComponentRecord, dump_state

FORMAT_1 = Path(__file__).parent / "1"


@pytest.fixture
def prefix(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / ".npuops")
    return Prefix(str(tmp_path))


def stored(pattern):
    return json.loads(next(FORMAT_1.glob(pattern)).read_text())


def test_the_state_loses_nothing(prefix):
    assert json.loads(dump_state(prefix.read_state())) == stored("state.json")


def test_a_releases_manifest(prefix):
    assert Manifest(prefix, "8.5.0", "").files == stored("manifests/release-*")["files"]


def test_an_operator_packages_manifest(prefix):
    (deployment,) = prefix.read_state().deployments
    assert not is_intact(prefix, deployment)
    for name, size in stored("manifests/custom-*")["files"].items():
        path = Path(deployment.path(prefix.root), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(size))
    assert is_intact(prefix, deployment)


def test_a_snapshot_is_found_under_its_name(tmp_path):
    archive = Path(shutil.copy(next(FORMAT_1.glob("cann-snapshot_*")), tmp_path)).with_suffix("")
    archive.write_bytes(bytes(stored("cann-snapshot_*")["size"]))
    (source,) = read_catalog(str(tmp_path), "8.5.0", "controller").sources
    fit = Fit("8.5.0", ["toolkit", "ops"], "910b", "x86_64", "/usr/local/Ascend", True, "3.11")
    assert source.usable().name == fit.file_name
    assert [ComponentRecord(**record).status for record in source.snapshot["components"].values()] == ["done", "done"]
