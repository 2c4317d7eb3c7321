"""The commands of docs/fleets.md."""

import json
import re
import shlex
import sys

import pytest
import yaml

from tests.harness import REPO
from tests.harness.controller import _connection
from tests.harness.host import PATH
from tests.packaging.support import BIN, copy_project, install, only, run
from tests.playbooks.support import call_operator, home_of, working_release

pytestmark = pytest.mark.packaging


def example(word):
    [block] = [b for b in re.findall(r"```\w+\n(.*?)```", (REPO / "docs/fleets.md").read_text(), re.S) if word in b]
    return block


def test_the_execution_environment_has_a_context_that_installs_the_collection(tmp_path):
    clone, collections = copy_project(tmp_path / "clone"), tmp_path / "collections"
    run("sh", "-ec", example("ansible-builder").partition("podman")[0], cwd=clone)
    context = clone / "build/context"
    assert "ansible-galaxy collection install" in (context / "Containerfile").read_text()
    # What the Containerfile does in the image.
    galaxy = ["ansible-galaxy", "collection", "install", "-r", "requirements.yml", "-p", collections]
    run(*galaxy, cwd=context / "_build", env=only(collections))
    assert "huaweicloudsdkmodelarts" in run("ansible-builder", "introspect", collections)


def test_ansible_runner_runs_the_main_job(host, play, tarball, custom, tmp_path):
    install(tarball, tmp_path)
    variables = _connection(host, {}) | play.defaults | {"cann_toolkit_version": "9.0.0", "ansible_pipelining": True}
    variables |= {"ansible_user": "root", "cann_custom_ops_packages": [{"src": custom}]}
    files = {
        "project/site.yml": example("import_playbook"),
        "inventory/hosts.json": json.dumps({"all": {"hosts": {host.name: variables}}}, default=str),
    }
    for name, text in files.items():
        (tmp_path / "job" / name).parent.mkdir(parents=True)
        (tmp_path / "job" / name).write_text(text)

    def changed(ident):
        env = only(tmp_path) | {"HOME": str(play.home), "ANSIBLE_SSH_ARGS": "-o ControlMaster=no"}
        run(*shlex.split(example("ansible-runner run")), "--ident", ident, cwd=tmp_path, env=env)
        events = [json.loads(path.read_text()) for path in tmp_path.glob(f"job/artifacts/{ident}/job_events/*.json")]
        [stats] = [event["event_data"] for event in events if event["event"] == "playbook_on_stats"]
        assert host.name in stats["ok"]
        return stats["changed"]

    assert changed("first") == {host.name: 1}
    assert changed("second") == {}
    assert working_release(host) == home_of("9.0.0")
    assert call_operator(host) == 42


def test_a_host_provisions_itself_with_ansible_pull(new_host, play, repository):
    # The host has a /usr of its own, and borrows the rest of this Ansible.
    host = new_host(shares=[repository, *({sys.prefix, sys.base_prefix} - {"/usr"})])
    settings = yaml.safe_load(example("cann_toolkit_version")) | play.defaults
    host.write("/etc/cann.yml", json.dumps(settings, default=str))
    unit = example("ansible-pull").replace("\\\n", "")
    host.write("/etc/systemd/system/cann-pull.service", unit)
    assert host.run("systemd-analyze verify /etc/systemd/system/cann-pull.service").stderr == ""
    keys = dict(re.findall(r"^(\w+)=(.*)", unit, re.M))
    command = shlex.split(re.sub(r"https://\S+", f"file://{repository}", keys["ExecStart"]))
    env = dict([keys["Environment"].split("=")], PATH=f"{BIN}:{PATH}")

    first, second = (host.run(command, keys["User"], env=env, timeout=300).stdout for _ in range(2))
    assert working_release(host) == home_of("9.0.0")
    assert [re.findall(r" changed=(\d+) ", output) for output in (first, second)] == [["1"], ["0"]]
