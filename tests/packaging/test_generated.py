"""Files that tools generate from the sources."""

import pytest
import yaml

from tests.harness import REPO
from tests.packaging.support import run

pytestmark = pytest.mark.packaging


def pages(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_the_reference_is_linted_and_current(tmp_path):
    run(REPO / "scripts/make-reference", tmp_path)
    fresh, committed = pages(tmp_path), pages(REPO / "docs/reference")
    assert "index.rst" in fresh
    assert [name for name in fresh | committed if fresh.get(name) != committed.get(name)] == [], "run make docs"


def test_the_changelog_is_valid_and_has_this_version():
    run("antsibull-changelog", "lint-changelog-yaml", REPO / "changelogs/changelog.yaml")
    version = yaml.safe_load((REPO / "galaxy.yml").read_text())["version"]
    assert version in yaml.safe_load((REPO / "changelogs/changelog.yaml").read_text())["releases"]
    assert f"\nv{version}\n" in (REPO / "CHANGELOG.rst").read_text()
