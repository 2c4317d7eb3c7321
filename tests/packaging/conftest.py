import pytest

from tests.harness import REPO
from tests.packaging.support import build_tarball, copy_project, run
from tests.playbooks.support import open_folder
from tests.standins import custom_package


@pytest.fixture(scope="session", autouse=True)
def _private_ansible_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANSIBLE_HOME", str(tmp_path_factory.mktemp("ansible-home")))
        yield


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    """Built in the checkout itself, with whatever earlier runs have left there."""
    return build_tarball(REPO, tmp_path_factory.mktemp("tarball"))


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of the work tree, so that uncommitted changes are tested too."""
    folder = copy_project(open_folder(tmp_path_factory, "repository"))
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message=Test")
    return folder


@pytest.fixture(scope="session")
def custom(tmp_path_factory):
    return custom_package(open_folder(tmp_path_factory, "custom") / "add.run")
