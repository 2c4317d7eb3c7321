"""The main job at both ends of the supported range."""

import re
import shutil

import pytest

from tests.harness import REPO
from tests.harness.nginx import Nginx
from tests.packaging.support import core, find_python, run
from tests.playbooks.support import call_operator, home_of, working_release

pytestmark = pytest.mark.packaging
TARGETS = {"oldest": "3.7", "newest": "3.13"}
RELEASES = {"old": "8.1.RC1", "new": "9.0.0"}
COMPILE = "import sys\nfor name in sys.argv[1:]: compile(open(name, 'rb').read(), name, 'exec'); print(name)"


@pytest.fixture
def mirror(packages, tmp_path):
    server = Nginx(tmp_path, packages)
    yield server
    server.stop()


@pytest.mark.parametrize("name", TARGETS)
def test_the_main_job(name, new_host, play, packages, custom, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("CANN_TEST_ANSIBLE_BIN", str(core(name)))
    monkeypatch.setenv("CANN_TEST_TARGET_PYTHON", str(find_python(TARGETS[name])))
    source = shutil.copytree(packages, tmp_path / "source")
    play.defaults.update(
        cann_toolkit_source=source,
        cann_toolkit_components=["toolkit", "ops", "nnal"],
        cann_custom_ops_packages=[{"src": custom}],
        cann_report_dir=tmp_path / "report",
        cann_toolkit_version=RELEASES["old"],
    )
    old, new, copy = new_host("old"), new_host("new"), new_host("copy")
    assert old.run([old.python, "--version"]).stdout.startswith(f"Python {TARGETS[name]}.")
    host_vars = {
        old: {"ansible_user": "alice", "ansible_become": True},
        new: {"cann_toolkit_version": RELEASES["new"], "cann_toolkit_source": mirror.url, "cann_download_on": "host"},
    }
    runs = [
        play([old, new], host_vars=host_vars),
        play(old, "playbooks/snapshot.yml", host_vars=host_vars),
        again := play([old, new, copy], host_vars=host_vars),
        play([old, new], "playbooks/audit.yml", host_vars=host_vars, cann_audit_group="{{ cann_toolkit_version }}"),
    ]

    for host, version in ((old, RELEASES["old"]), (new, RELEASES["new"]), (copy, RELEASES["old"])):
        assert working_release(host) == home_of(version)
        assert call_operator(host) == 42
    assert mirror.requests()
    assert [call.component for call in copy.installer_calls()] == ["custom"]
    assert again.stats["old"]["changed"] == again.stats["new"]["changed"] == 0
    assert (tmp_path / "report/report.json").exists()
    # ansible-core 2.16 says this of its own task that validates a role's arguments.
    deprecation = r"DEPRECATION WARNING\]: (?!Using a mapping for `action`).*|npuops/cann/\S+ \w*DeprecationWarning.*"
    assert [found for each in runs for found in re.findall(deprecation, each.output)] == []


def test_all_that_runs_on_a_host_compiles_under_python_37():
    files = [str(path) for name in ("module_utils", "modules") for path in (REPO / "plugins" / name).rglob("*.py")]
    assert files
    assert run(find_python("3.7"), "-W", "error::SyntaxWarning", "-c", COMPILE, *files).splitlines() == files
