import json

import pytest

from tests.doctor.by_hand import build_packages


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    return build_packages(tmp_path_factory.mktemp("doctor-packages"))


@pytest.fixture(scope="module")
def audit(module_play, tmp_path_factory):
    """Runs audit.yml. The run that it returns has the `report`, its `hosts` by name, and the `page`'s path."""

    def run_audit(hosts, playbook="audit.yml", ok=None, **options):
        folder = tmp_path_factory.mktemp("report") / "new folder"
        run = module_play(hosts, playbook, ok=ok, cann_report_dir=f"{folder}/", **options)
        assert folder.exists(), run.output
        run.report = json.loads((folder / "report.json").read_text())
        run.hosts = {host["name"]: host for host in run.report["hosts"]}
        run.page = folder / "index.html"
        return run

    return run_audit
