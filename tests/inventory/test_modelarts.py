"""The real ansible-inventory and SDK against a loopback server.

Starting Ansible is the cost, so one run reads many sources, each with a project of its own.
"""

import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.inventory.modelarts_standin import (
    ACCESS_KEY,
    REQUEST_ID,
    SECRET_KEY,
    SECURITY_TOKEN,
    ModelArtsStandIn,
    Project,
    notebook,
    server,
)

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK_ONLY = Path(__file__).with_name("loopback_only")
KEYS = MappingProxyType({"HUAWEICLOUD_SDK_AK": ACCESS_KEY, "HUAWEICLOUD_SDK_SK": SECRET_KEY})
THROTTLED = (429, {"error_code": "APIGW.0308", "error_msg": "throttled"})
TEMPLATE = "{{ 6 * 7 }}"


@dataclass
class Run:
    stdout: str
    stderr: str

    @property
    def messages(self):
        """Ansible before 2.19 wraps its warnings."""
        return " ".join(self.stderr.split())

    @property
    def inventory(self):
        document = self.stdout[re.search(r"^\{$", self.stdout, re.MULTILINE).start() :]
        return json.loads(document, object_hook=lambda value: value.get("__ansible_unsafe", value))

    @property
    def hosts(self):
        return self.inventory["_meta"]["hostvars"]

    def group(self, name):
        return self.inventory[name]["hosts"]


class Controller:
    def __init__(self, home, api):
        self.home = home
        self.api = api
        self.sources = {}

    def source(self, name, project=None, **options):
        self.api.projects[name] = project or Project()
        defaults = {"plugin": "npuops.cann.modelarts", "endpoint": self.api.endpoint, "project_id": name}
        options = {option: value for option, value in (defaults | options).items() if value is not None}
        self.sources[name] = self.home / f"{name}.modelarts.yml"
        self.sources[name].write_text(yaml.safe_dump(options))
        return self.api.projects[name]

    def list(self, *arguments, env=KEYS):
        return self.run("ansible-inventory", "--list", *arguments, env=env)

    def run(self, program, *arguments, env=KEYS):
        """Every run is at its most talkative, and is checked for secrets and deprecations."""
        result = subprocess.run(
            [Path(sys.executable).with_name(program), "-vvvv", *arguments]
            + [f"--inventory={source}" for source in self.sources.values()],
            cwd=self.home,
            env={
                "PATH": os.defpath,
                "HOME": str(self.home),
                "LC_ALL": "C.UTF-8",
                "PYTHONPATH": str(LOOPBACK_ONLY),
                "ANSIBLE_COLLECTIONS_PATH": str(ROOT / "collections"),
                "ANSIBLE_LOG_PATH": str(self.home / "ansible.log"),
                "ANSIBLE_DISPLAY_TRACEBACK": "always",
                **env,
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        assert "DEPRECATION" not in result.stderr
        written = [path for path in self.home.rglob("*") if path.is_file() and path not in self.sources.values()]
        for text in (result.stdout, result.stderr, *(path.read_text() for path in written)):
            assert "SECRET" not in text
        return Run(result.stdout, result.stderr)


@pytest.fixture(scope="module")
def api():
    with ModelArtsStandIn() as standin:
        threading.Thread(target=standin.serve_forever, args=(0.05,), daemon=True).start()
        yield standin
        standin.stopping.set()
        standin.shutdown()


@pytest.fixture
def controller(tmp_path, api):
    return Controller(tmp_path, api)


ADDRESSES = {
    "ssh://root@dev.example.invalid:30001": ("dev.example.invalid", 30001, "root"),
    "192.0.2.1": ("192.0.2.1", None, "ma-user"),
    "192.0.2.1:2222": ("192.0.2.1", 2222, "ma-user"),
    "2001:db8::1": ("2001:db8::1", None, "ma-user"),
    "ssh://[2001:db8::1]:2222": ("2001:db8::1", 2222, "ma-user"),
    "ssh://ma-user:SECRET@192.0.2.1?token=SECRET": ("192.0.2.1", None, "ma-user"),
}
UNUSABLE_ADDRESSES = [None, "-v", "ssh://-v@host", "ssh://a b", "ssh://host:99999", "https://host", TEMPLATE]


def named(hosts, name):
    return sorted(host for host in hosts if host.startswith(f"{name}-"))


@pytest.fixture(scope="module")
def listed(tmp_path_factory, api):
    controller = Controller(tmp_path_factory.mktemp("listed"), api)

    def notebooks(name, instances, **options):
        instances = [instance | {"name": name} for instance in instances]
        controller.source(name, Project({"notebooks": instances}), kinds=["notebooks"], **options)

    controller.source("plain", Project({"notebooks": [notebook(1)], "dev-servers": [server(2)]}))
    paged = {
        "notebooks": [notebook(number, name="paged") for number in range(120)],
        "dev-servers": [server(number, name="paged") for number in range(200, 251)],
    }
    controller.source("paged", Project(paged))
    everyones = {"notebooks/all": [notebook(1, name="all")], "dev-servers/all": [server(2, name="all")]}
    controller.source("all", Project(everyones), scope="all", workspace_id="w1")
    partial = (200, {"data": [server(1, name="partial")], "total": 3})
    controller.source("partial", Project(first_replies=[partial]), scope="all", kinds=["servers"])
    shifted = [(200, {"data": [notebook(n, name="shifted") for n in page]}) for page in ([1, 2], [2, 3], [])]
    controller.source("shifted", Project(first_replies=shifted), kinds=["notebooks"])
    controller.source("throttled", Project({"notebooks": [notebook(1, name="throttled")]}, [THROTTLED]))

    mixed = [notebook(1), notebook(2, status="STOPPED"), notebook(3, status="Error")]
    notebooks("running", mixed)
    notebooks("chosen", mixed, statuses=["stopped", "ERROR"])
    notebooks("any", mixed, statuses=[])
    notebooks("twin", [notebook(1), notebook(1, id="00000001-cccc"), notebook(2)])
    notebooks("address", [notebook(number, uri) for number, uri in enumerate(ADDRESSES)])
    notebooks("unusable", [notebook(number, uri) for number, uri in enumerate(UNUSABLE_ADDRESSES)])
    notebooks("regional", [notebook(1)], endpoint=None, region="loopback-1")
    notebooks("overridden", [notebook(1)], region="no-such-region")
    bare = [{"id": "00000001", "name": "-o a,b:c"}, {"id": "00000002"}]
    controller.source("kept", Project({"notebooks": bare}), include_without_ssh=True, statuses=[])

    example = yaml.safe_load((ROOT / "inventory/example.modelarts.yml").read_text())
    instances = {"notebooks": [notebook(1, name="example")], "dev-servers": [server(2, name="example")]}
    controller.source("example", Project(instances), **example | {"region": None, "strict": True})
    return controller.list(env=KEYS | {"HUAWEICLOUD_SDK_REGION_MODELARTS_LOOPBACK_1": api.endpoint})


def test_every_sound_source_parses(listed):
    assert "Unable to parse" not in listed.messages


def test_notebook_variables(listed):
    assert listed.hosts["nb-00000001"] == {
        "ansible_host": "dev.example.invalid",
        "ansible_port": 31248,
        "ansible_user": "ma-user",
        "modelarts_kind": "notebook",
        "modelarts_id": "00000001-aaaa",
        "modelarts_name": "nb",
        "modelarts_status": "RUNNING",
        "modelarts_flavor": "modelarts.bm.snt9b",
        "modelarts_image": "pytorch",
        "modelarts_arch": "AARCH64",
        "modelarts_pool": "pool-a",
        "modelarts_pool_id": "p1",
        "modelarts_workspace_id": "0",
        "modelarts_owner": "mei",
        "modelarts_tags": {"team": "vision"},
        "modelarts_key_pairs": ["team"],
    }


def test_server_variables(listed):
    assert listed.hosts["lite-00000002"] == {
        "ansible_host": "192.0.2.7",
        "modelarts_kind": "server",
        "modelarts_id": "00000002-bbbb",
        "modelarts_name": "lite",
        "modelarts_status": "RUNNING",
        "modelarts_flavor": "physical.kat2",
        "modelarts_image": "hce",
        "modelarts_arch": "ARM",
        "modelarts_server_type": "BMS",
        "modelarts_cloud_server_id": "c1",
        "modelarts_key_pairs": ["ops"],
    }


def test_groups_by_kind_flavor_and_pool(listed):
    groups = {name: group.get("hosts", []) for name, group in listed.inventory.items()}
    assert {name for name, hosts in groups.items() if "nb-00000001" in hosts} == {
        "modelarts_notebooks",
        "modelarts_flavor_modelarts_bm_snt9b",
        "modelarts_pool_pool_a",
    }
    assert {name for name, hosts in groups.items() if "lite-00000002" in hosts} == {
        "modelarts_servers",
        "modelarts_flavor_physical_kat2",
    }


def test_every_page_is_read_once(listed, api):
    assert len(named(listed.hosts, "paged")) == 171
    assert [(resource, query["offset"]) for resource, query in api.projects["paged"].requests] == [
        ("notebooks", "0"),
        ("notebooks", "50"),
        ("notebooks", "100"),
        ("dev-servers", "0"),
        ("dev-servers", "50"),
    ]


def test_overlapping_pages_without_a_total(listed):
    assert named(listed.hosts, "shifted") == ["shifted-00000001", "shifted-00000002", "shifted-00000003"]


def test_everyones_instances(listed, api):
    assert named(listed.hosts, "all") == ["all-00000001", "all-00000002"]
    assert api.projects["all"].requests == [
        ("notebooks/all", {"limit": "50", "offset": "0", "workspace_id": "w1"}),
        ("dev-servers/all", {}),
    ]


def test_a_short_list_of_everyones_servers_warns(listed):
    assert "partial-00000001" in listed.hosts
    assert "returned 1 of 3 Lite Servers" in listed.messages


def test_a_throttled_request_is_quietly_repeated(listed):
    assert "throttled-00000001" in listed.hosts
    assert "too many 429" not in listed.messages


@pytest.mark.parametrize(("name", "numbers"), [("running", [1]), ("chosen", [2, 3]), ("any", [1, 2, 3])])
def test_status_filter(listed, name, numbers):
    assert named(listed.hosts, name) == [f"{name}-{number:08x}" for number in numbers]


def test_namesakes_stay_apart(listed):
    assert named(listed.hosts, "twin") == ["twin-00000001-aaaa", "twin-00000001-cccc", "twin-00000002"]


@pytest.mark.parametrize(("number", "uri"), list(enumerate(ADDRESSES)))
def test_address_forms(listed, number, uri):
    host = listed.hosts[f"address-{number:08x}"]
    assert (host["ansible_host"], host.get("ansible_port"), host["ansible_user"]) == ADDRESSES[uri]


def test_instances_without_a_usable_address_are_left_out_by_name(listed):
    assert named(listed.hosts, "unusable") == []
    names = ",".join(f"unusable-{number:08x}" for number in range(len(UNUSABLE_ADDRESSES)))
    assert f"SSHaddress:{names}." in listed.messages.replace(" ", "")


def test_instances_without_ssh_can_be_kept_under_harmless_names(listed):
    assert listed.group("modelarts_no_ssh") == ["_o_a_b_c-00000001", "notebook-00000002"]
    assert "ansible_host" not in listed.hosts["notebook-00000002"]


def test_the_region_gives_the_endpoint_unless_one_is_set(listed):
    assert {"regional-00000001", "overridden-00000001"} <= listed.hosts.keys()


def test_the_shipped_example_composes_and_groups(listed):
    example_notebook, example_server = listed.hosts["example-00000001"], listed.hosts["example-00000002"]
    assert (example_notebook["ansible_user"], example_notebook["cann_root"]) == ("ma-user", "/home/ma-user/work/Ascend")
    assert (example_server["ansible_user"], example_server["cann_root"]) == ("root", "/usr/local/Ascend")
    assert listed.group("ascend_910b") == listed.group("tag_team_vision") == ["example-00000001"]


FULL_PAGE = (200, {"data": [notebook(number) for number in range(50)], "total": 100})
# Name: the server's replies, the source's options, and what the user is told.
FAILURES = {
    "wrong_key": (
        [],
        {"secret_key": "SECRETwrong", "security_token": SECURITY_TOKEN},
        f"HTTP 401, APIGW.0301, request {REQUEST_ID}. The credentials were rejected. Check 'access_key'",
    ),
    "forbidden": (
        [(403, {"error_code": "SECRET", "error_msg": "SECRET"})],
        {"scope": "all"},
        "Access was denied. Give the keys' user the permission modelarts:notebook:listAllNotebooks",
    ),
    "rate_limited": ([THROTTLED] * 9, {"retries": 1}, "HTTP 429. Still rate limited after 1 retries. Raise 'retries'"),
    "not_found": ([(404, "")], {}, f"HTTP 404, request {REQUEST_ID}. Check 'project_id'"),
    "broken": ([FULL_PAGE, (500, notebook(1))], {}, f"HTTP 500, request {REQUEST_ID}. The service failed"),
    "login_page": ([(200, "<html>SECRET</html>")], {}, "the reply (HTTP 200) is not a list of instances"),
    "unreadable": ([(200, {"total": "SECRET"})], {}, "the SDK could not read the reply (ValueError)"),
    "repeating": ([FULL_PAGE] * 9, {}, "it repeated a page at offset 50"),
    "endless": ([(200, {"data": [{"id": str(n)}]}) for n in range(300)], {}, "did not end within 200 pages"),
    "silent": ([(None, "")], {"timeout": 1}, "Read timed out. (read timeout=1)"),
    "no_keys": (
        [],
        {"access_key": None, "secret_key": ""},
        "Set 'access_key' (or HUAWEICLOUD_SDK_AK), 'secret_key' (or HUAWEICLOUD_SDK_SK).",
    ),
    "no_project": ([], {"project_id": None}, "Set 'project_id' (or HUAWEICLOUD_SDK_PROJECT_ID)."),
    "split_token": ([], {"security_token": "SECRET\nSECRET"}, "'security_token' holds a space, a line break"),
    "no_region": ([], {"endpoint": None}, "No ModelArts region is set"),
    "unknown_region": ([], {"endpoint": None, "region": "nowhere"}, "does not know the region 'nowhere'"),
    "bad_endpoint": ([], {"endpoint": "http://me:SECRET@127.0.0.1"}, "'endpoint' must have the form"),
    "bad_timeout": ([], {"timeout": 0}, "'timeout' must be 1 or more"),
    "bad_scope": ([], {"scope": "everybody", "security_token": SECURITY_TOKEN}, "everybody"),
}


@pytest.fixture(scope="module")
def failed(tmp_path_factory, api):
    controller = Controller(tmp_path_factory.mktemp("failed"), api)
    keys = {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY}
    for name, (replies, options, _message) in FAILURES.items():
        controller.source(name, Project(first_replies=list(replies)), **keys | options)
    controller.source("no_tls", endpoint=api.endpoint.replace("http:", "https:"), **keys)
    return controller.list(env={})


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_is_explained(failed, name):
    assert FAILURES[name][2] in failed.messages


def test_a_failed_connection_is_explained(failed):
    assert re.search(r"the connection failed \(.*SSL.*\)\. Check 'region' or 'endpoint'", failed.messages)


def test_a_failure_leaves_no_partial_inventory(failed):
    assert failed.hosts == {}


def test_requests_are_bounded(failed, api):
    expected = {"wrong_key": 1, "rate_limited": 2, "repeating": 2, "endless": 200, "no_keys": 0, "split_token": 0}
    assert {name: len(api.projects[name].requests) for name in expected} == expected


def test_missing_sdk(controller, tmp_path_factory):
    shadow = tmp_path_factory.mktemp("shadow")
    (shadow / "huaweicloudsdkmodelarts.py").write_text("raise ImportError('not installed')")
    controller.source("no_sdk")
    run = controller.list(env=KEYS | {"PYTHONPATH": f"{LOOPBACK_ONLY}:{shadow}"})
    assert "pip install huaweicloudsdkmodelarts" in run.messages


def test_an_empty_list_with_temporary_keys_from_the_environment(controller):
    project = controller.source("empty", Project(security_token=SECURITY_TOKEN), project_id=None)
    temporary = {"HUAWEICLOUD_SDK_PROJECT_ID": "empty", "HUAWEICLOUD_SDK_SECURITY_TOKEN": f"{SECURITY_TOKEN}\n"}
    run = controller.list(env=KEYS | temporary)
    assert run.hosts == {}
    assert "[WARNING]" not in run.messages
    assert [resource for resource, _query in project.requests] == ["notebooks", "dev-servers"]


def test_a_vaulted_key_in_the_file_beats_the_environment(controller):
    controller.source("vault", Project({"notebooks": [notebook(1)]}))
    encrypted = VaultLib().encrypt(SECRET_KEY, VaultSecret(b"password")).decode()
    with controller.sources["vault"].open("a") as source:
        source.write(f"secret_key: !vault {json.dumps(encrypted)}\n")
    (controller.home / "password").write_text("password")
    run = controller.list("--vault-password-file=password", env=KEYS | {"HUAWEICLOUD_SDK_SK": "SECRETother"})
    assert list(run.hosts) == ["nb-00000001"]


def cached(controller):
    return {"cache": True, "cache_plugin": "jsonfile", "cache_connection": str(controller.home / "cache")}


def test_the_cache_serves_only_the_same_query_until_flushed(controller):
    def source(name, number, **options):
        instances = [notebook(number, name=name), notebook(9, name=name, status="STOPPED")] if number else []
        return controller.source(name, Project({"notebooks": instances}), **cached(controller), **options)

    source("same", 1)
    source("changed", 1)
    source("nothing", None)
    assert sorted(controller.list().hosts) == ["changed-00000001", "same-00000001"]
    assert len(list((controller.home / "cache").iterdir())) == 3

    same = source("same", 2, statuses=[])
    source("changed", 2, workspace_id="w2")
    nothing = source("nothing", None)
    assert sorted(controller.list().hosts) == ["changed-00000002", "same-00000001", "same-00000009"]
    assert same.requests == nothing.requests == []

    # On 2.16, ansible-inventory has no --flush-cache.
    (controller.home / "play.yml").write_text("- hosts: all")
    flushed = controller.run("ansible-playbook", "--flush-cache", "--list-hosts", "play.yml")
    assert named(flushed.stdout.split(), "same") == ["same-00000002", "same-00000009"]


def test_api_text_is_not_rendered_whether_fresh_or_cached(controller):
    instance = notebook(1, name=TEMPLATE, flavor=TEMPLATE, tags=[{"key": "note", "value": TEMPLATE}])
    project = controller.source(
        "text",
        Project({"notebooks": [instance]}),
        kinds=["notebooks"],
        compose={"copied": "modelarts_tags.note", "joined": "'<' ~ modelarts_name", "ansible_connection": "'local'"},
        keyed_groups=[{"key": "modelarts_tags", "prefix": "tag"}],
        **cached(controller),
    )
    message = "{{ modelarts_flavor }}|{{ modelarts_tags.note }}|{{ copied }}|{{ joined }}|{{ group_names | last }}"
    for _attempt in ("fresh", "cached"):
        run = controller.run("ansible", "all", "-m", "debug", "-a", json.dumps({"msg": message}))
        assert f"{TEMPLATE}|{TEMPLATE}|{TEMPLATE}|<{TEMPLATE}|tag_note____6___7___" in run.stdout
    assert len(project.requests) == 1
