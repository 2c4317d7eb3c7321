"""ansible-test sanity, with nothing from the network but the package index."""

import re
import shutil
from pathlib import Path

import pytest

from tests.harness import REPO
from tests.packaging.support import CORES, core, find_python, install, run

pytestmark = pytest.mark.packaging


def home_for(name):
    """ansible-test downloads get-pip.py from its own site, unless the cache in its home has one."""
    home = REPO / "build/packaging" / f"{name}-home"
    cache = home / ".ansible/test/cache"
    cache.mkdir(parents=True, exist_ok=True)
    pins = (internals(name) / "_internal/python_requirements.py").read_text()
    for version in re.findall(r"\bpip='([\d.]+)'", pins):
        shutil.copy(Path(__file__).with_name("get_pip.py"), cache / f"get_pip_{version.replace('.', '_')}.py")
    return home


def internals(name):
    return next(core(name).parent.glob("lib/python*/site-packages/ansible_test"))


def take_requirements_from_the_index(name):
    """The newest core pins pylint's dill to an archive on GitHub. This edits only the copy under build/."""
    for file in internals(name).glob("_data/requirements/sanity.*.txt"):
        file.write_text(re.sub(r"^(\S+) @ http.*", r"\1", file.read_text(), flags=re.M))


@pytest.mark.parametrize("name", CORES)
def test_sanity_passes(name, tarball, tmp_path):
    # What ships is what is checked. The stand-ins copy the vendor's shell habits on purpose.
    folder = install(tarball, tmp_path)
    shutil.copytree(REPO / "tests/sanity", folder / "tests/sanity")
    shutil.copy(REPO / "tests/config.yml", folder / "tests")
    pythons = [find_python(*CORES[name][1]), *([find_python("3.7")] if name == "oldest" else [])]
    targets = [f"--target-python={python.name.removeprefix('python')}@{python}" for python in pythons]
    take_requirements_from_the_index(name)
    path = ":".join(map(str, [core(name), *(python.parent for python in pythons), "/usr/bin", "/bin"]))
    env = {"HOME": str(home_for(name)), "PATH": path}
    output = run(core(name) / "ansible-test", "sanity", "--color=no", *targets, cwd=folder, env=env, timeout=1200)
    ran = set(re.findall(r'Running sanity test "([\w-]+)"', output))
    assert ran >= {"compile", "import", "pep8", "pylint", "validate-modules", "yamllint"}


def test_every_exception_is_explained():
    lines = [line for file in (REPO / "tests/sanity").glob("ignore-*.txt") for line in file.read_text().splitlines()]
    assert lines
    assert [line for line in lines if not re.search(r" # \S+ \S+", line)] == []
