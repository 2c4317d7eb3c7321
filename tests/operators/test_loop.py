"""operator.yml on hosts: the guide, the edit loop, a fleet, and a tree like ops-nn."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.harness import REPO
from tests.harness.controller import _ansible_playbook, _connection
from tests.harness.host import wait_until
from tests.operators.support import ROOT, calls, content, live_vendors, prefixed, result_of
from tests.standins import custom_package
from tests.standins.operators import HOLD, KERNEL, WRONG_RESULT, case_file, msopgen_project, ops_tree


def test_the_guide_goes_from_json_to_a_passing_test_and_a_debugger(host, provision, play, tmp_path):
    provision(host, user="bob", cann_toolkit_version="8.1.RC1")
    inventory = tmp_path / "hosts.yml"
    inventory.write_text(
        json.dumps({"all": {"hosts": {host.name: _connection(host, {}) | {"ansible_user": "bob"}}}}, default=str)
    )
    env = {"PATH": f"{_ansible_playbook().parent}:/usr/bin:/bin", "HOME": str(play.home), "LANG": "C.UTF-8"}
    env["ANSIBLE_SSH_ARGS"] = "-o ControlMaster=auto -o ControlPersist=2"

    def follow(block):
        script = block.replace("hosts.yml", str(inventory))
        done = subprocess.run(
            ["bash", "-ec", script], cwd=REPO, env=env, input="", capture_output=True, text=True, timeout=200
        )
        assert done.returncode == 0, done.stdout + done.stderr
        # ansible-core 2.16.20 says this of its own task that validates a role's arguments.
        assert not re.search(r"DEPRECATION WARNING\]: (?!Using a mapping for `action`)", done.stderr)
        return done.stdout

    blocks = re.findall(r"```sh\n(.*?)```", "".join(path.read_text() for path in REPO.glob("docs/operators*.md")), re.S)
    [first], [second] = ([block for block in blocks if word in block] for word in ("cp -r examples", "operator_info"))
    assert "tests: 2 passed" in follow(first)
    generated = content(play.home / "operators/scale_shift")
    assert "build.sh" in generated
    assert content(REPO / "examples/scale_shift").items() <= generated.items()
    assert "ai_core-Ascend910B4" in calls(host, "msopgen")[0]
    [vendor] = live_vendors(host, "bob")
    assert re.fullmatch(r"/home/bob/Ascend/custom_ops/scale_shift-\w+/vendors/customize", vendor)

    def seen_by(command):
        lines = host.run(f'{command}; echo "after=$LAUNCH_KERNEL_PATH$LD_LIBRARY_PATH"', user="bob").stdout.splitlines()
        arguments = [line.partition("=")[2] for line in lines if line.startswith("argument=")]
        return dict(line.partition("=")[::2] for line in lines) | {"arguments": arguments}

    debugger, profiler, simulator = map(seen_by, re.findall(r"^  (\(\. .*)$", follow(second), re.M))
    index = json.loads(host.read(f"{vendor}/op_impl/ai_core/tbe/kernel/config/ascend910b/scale_shift.json"))
    [half] = [
        entry["binInfo"]["jsonFilePath"] for entry in index["binList"] if entry["inputs"][0]["dtype"] == "float16"
    ]
    assert debugger["LAUNCH_KERNEL_PATH"] == f"{vendor}/op_impl/ai_core/tbe/kernel/{half[:-5]}.o"
    assert (debugger["program"], debugger["arguments"]) == ("msdebug", ["./my_app"])
    assert profiler["arguments"] == ["op", f"--kernel-name={Path(half).stem}", "--output=./prof", "./my_app"]
    assert "simulator" not in profiler["LD_LIBRARY_PATH"]
    assert simulator["arguments"][:2] == ["op", "simulator"]
    assert simulator["LD_LIBRARY_PATH"].split(":")[0].endswith("/8.1.RC1/tools/simulator/Ascend910B4/lib")
    assert debugger["after"] == simulator["after"] == ""


@pytest.mark.slow
def test_the_edit_loop(host, provision, play, tmp_path):
    provision(host)
    project = msopgen_project(tmp_path / "my add", generation="A")
    (project / "build.sh").write_bytes((project / "build.sh").read_bytes().replace(b"\n", b"\r\n"))
    cases = case_file(tmp_path / "cases/用例 1.json")
    cases.write_bytes(b"\xef\xbb\xbf" + cases.read_bytes())
    other = custom_package(tmp_path / "other.run", vendor="other", operators=("Other",))
    options = {
        "user": "alice",
        "become": True,
        "args": ["-e", json.dumps({"cann_custom_ops_packages": [{"src": str(other)}]})],
        "cann_operator_project": f"{project}/",
        "cann_operator_test_cases": str(cases),
        "cann_operator_vendor": "acme",
        "cann_operator_build_type": "debug",
        "cann_operator_output_dir": tmp_path / "out",
    }
    sources, prefix, toolkit = content(project), host.tree(ROOT), host.tree(f"{ROOT}/cann-9.0.0")

    predicted = play(host, "operator.yml", check=True, **options)
    assert [step.split()[0] for step in predicted.steps(host)] == ["build", "test", "deploy"]
    assert host.tree(ROOT) == prefix
    assert not (tmp_path / "out").exists()

    host.write(HOLD, "")
    running = play.start(host, "operator.yml", **options)
    wait_until(lambda: calls(host, "build"), "the build to start")
    host.drop_connections()
    host.path(HOLD).unlink()
    assert running.wait().rc == 0, running.output
    assert "the connection dropped" in running.output
    assert calls(host, "build") == [["acme", "ascend910b"]]
    [live] = live_vendors(host, "bob")
    assert re.fullmatch(rf"{ROOT}/custom_ops/my_add-\w+/vendors/acme", live)
    built = f"{ROOT}/.npuops/operators/my_add/build"
    presets = json.loads(host.read(f"{built}/project/CMakePresets.json"))["configurePresets"][0]["cacheVariables"]
    assert presets["ASCEND_CANN_PACKAGE_PATH"]["value"] == f"{ROOT}/cann-9.0.0"
    assert presets["CMAKE_BUILD_TYPE"]["value"] == "Debug"
    assert host.exists(f"{built}/installed/vendors/acme/op_impl/ai_core"), "the halfway install is not to be found"
    assert host.tree(f"{ROOT}/cann-9.0.0") == toolkit
    assert content(project) == sources

    os.utime(project / "op_kernel/add_custom.cpp", (1, 1))
    (project / "build_out").mkdir()
    (project / "build_out/stale.run").write_text("not a source")
    prefix = host.tree(ROOT)
    again = play(host, "operator.yml", **options)
    assert (again.changed, len(calls(host, "build")), len(calls(host, "msopst"))) == (0, 1, 1)
    assert host.tree(ROOT) == prefix

    (project / "op_kernel/add_custom.cpp").write_text(KERNEL + WRONG_RESULT)
    broken = play(host, "operator.yml", ok=False, **options)
    assert "first_case_001_ND_float16 (at compare_data), second_case" in broken.message
    [report] = result_of(broken, host, "reports")
    assert json.loads(Path(report).read_text())["summary"]["failed count"] == 2
    assert live_vendors(host) == [live]

    # An ordinary account tests against root's toolkit, which stays as it is.
    (project / "op_kernel/add_custom.cpp").write_text(KERNEL)
    prefix = host.tree(ROOT)
    options |= {"user": "bob", "become": False, "cann_root": ROOT}
    tested = play(host, "operator.yml", cann_operator_deploy=False, **options)
    assert result_of(tested, host, "tests") == "2 passed"
    assert "=/home/bob/.cache/npuops.cann/operators/my_add/test/" in result_of(tested, host, "commands")["msdebug"]
    assert len(calls(host, "build")) == 2
    assert host.tree(ROOT) == prefix


@pytest.mark.slow
def test_a_fleet_builds_once_for_each_soc_and_release(new_host, provision, play, tmp_path):
    bare, twin, old, inference = hosts = [new_host(), new_host(), new_host(), new_host(chip="310P3")]
    provision(hosts, host_vars={old: {"cann_toolkit_version": "8.1.RC1"}})
    bare.path("/usr/bin/cmake").unlink()
    project = msopgen_project(tmp_path / "add", units=("ascend910b", "ascend310p"))

    run = play(
        hosts, "operator.yml", cann_operator_project=project, host_vars={inference: {"cann_operator_deploy": False}}
    )

    units = [[call[1] for call in calls(host, "build")] for host in hosts]
    assert units == [[], ["ascend910b"], ["ascend910b"], ["ascend310p"]]
    assert len({result_of(run, host, "package") for host in hosts}) == 3
    assert live_vendors(bare) == live_vendors(twin) != []
    assert live_vendors(inference) == []
    assert "ASCEND_TENSOR_COMPILER_INCLUDE" in old.read(f"{ROOT}/.npuops/operators/add/build/project/CMakePresets.json")

    # What the hosts themselves refuse, and one failed build for the two that share it.
    broken = msopgen_project(tmp_path / "broken", kernel=f"{KERNEL}#error the first\n#error the second\n")
    twin_of_old = {"cann_operator_soc": "ascend 910b4", "cann_operator_project": broken}
    bare.write("/usr/bin/cmake", "#!/bin/sh\n", mode=0o755)
    old.path("/usr/bin/g++").unlink()
    host_vars = {bare: twin_of_old, twin: twin_of_old, inference: {"cann_operator_soc": "Ascend310P9"}}
    run = play(hosts, "operator.yml", ok=False, cann_operator_project=broken, host_vars=host_vars)

    assert len(calls(bare, "build") + calls(twin, "build")) == 2
    for host in (bare, twin):
        assert "exited 0, but its package has no compiled kernel for AddCustom" in run.failures[host.name]
        assert " op_kernel/add_custom.cpp:3:2: error: #error the first" in run.failures[host.name]
    assert "this host has no g++" in run.failures[old.name]
    assert "such as: Ascend310B1, Ascend310B4, Ascend310P1, Ascend310P3" in run.failures[inference.name]
    assert [len(calls(host, "build")) for host in (old, inference)] == [1, 1]


@pytest.mark.slow
def test_other_projects_and_other_ends(new_host, provision, play, tmp_path):
    tree, wrong, new, grown, slow = hosts = [new_host() for _ in range(5)]
    provision(hosts)
    slow.write(HOLD, "")
    definition = tmp_path / "two.json"
    definition.write_text(json.dumps([{"op": "First"}, {"op": "Second"}]), encoding="utf-16")
    # A stale package in the toolkit, which the examples of an older tree would link against.
    stale = custom_package(tmp_path / "stale.run", vendor="custom_nn", operators=("Gelu",))
    wrong.run(["bash", wrong.put(stale, "/root/stale.run"), "--quiet"], env={"ASCEND_OPP_PATH": f"{ROOT}/cann/opp"})
    before = content(msopgen_project(tmp_path / "grown", operators=("First",)))
    (tmp_path / "grown/op_kernel/CMakeLists.txt").unlink()
    del before["op_kernel/CMakeLists.txt"]
    host_vars = {
        grown: {"project": tmp_path / "grown", "json": definition},
        tree: {
            "project": ops_tree(tmp_path / "ops-nn"),
            "ops": "my_abs",
            "experimental": True,
            "vendor": "acme",
            "jobs": 3,
            "build_args": ["--cann_3rd_lib_path=/srv/$(third)"],
        },
        wrong: {"project": ops_tree(tmp_path / "bad", KERNEL + WRONG_RESULT), "ops": ["gelu"]},
        new: {"project": tmp_path / "new/project", "json": definition},
        slow: {"project": msopgen_project(tmp_path / "slow"), "timeout": 1, "work_dir": "/srv/work"},
    }

    run = play(hosts, "operator.yml", ok=False, host_vars=prefixed(host_vars))

    assert set(run.failures) == {wrong.name, slow.name}
    flags = {"--ops=my_abs", "--soc=ascend910b", "--experimental", "--vendor_name=acme", "-j3"}
    assert set(calls(tree, "ops-tree")[0]) == {"pkg", "--pkg", "--cann_3rd_lib_path=/srv/$(third)", *flags}
    assert result_of(run, tree, "passed") == ["test_aclnn_my_abs"]
    assert live_vendors(tree)[0].endswith("/vendors/acme_nn")
    assert "Failed: test_aclnn_gelu" in run.failures[wrong.name]
    assert live_vendors(wrong) == []

    assert {"op_kernel/first.cpp", "op_kernel/second.cpp"} <= set(content(tmp_path / "new/project"))
    assert "Write the kernel" in result_of(run, new, "advice")
    assert calls(new, "build") == []
    after = content(tmp_path / "grown")
    assert before.items() <= after.items()
    assert set(after) - set(before) == {"op_host/second.cpp", "op_host/second_tiling.h", "op_kernel/second.cpp"}
    assert "Write the kernel of Second in" in result_of(run, grown, "advice")

    assert "did not end within 1 seconds (cann_operator_timeout)" in run.failures[slow.name]
    assert "/srv/work/npuops-operators-0/slow/build/build.log" in run.failures[slow.name]
    wait_until(lambda: "pack.py" not in slow.run("ps -eo args").stdout, "the build's processes to end", timeout=10)


def test_bad_input_is_refused_before_any_host_is_called(new_host, play, tmp_path):
    project = msopgen_project(tmp_path / "work/add")
    (tmp_path / "cut.json").write_text('[{"case_name": ')
    refusals = {
        "cann_operator_project is not set": {"project": ""},
        f"it has no build.sh. Did you mean {project}?": {"project": project.parent},
        "cut.json is not valid JSON: Expecting value: line 1": {"test_cases": [tmp_path / "cut.json"]},
        "cann_operator_vendor is 'a b'": {"vendor": "a b"},
        "among the sources": {"output_dir": project.parent},
    }
    hosts = {message: new_host(chip=None) for message in refusals}
    host_vars = prefixed({hosts[message]: own for message, own in refusals.items()})

    run = play(list(hosts.values()), "operator.yml", ok=False, cann_operator_project=project, host_vars=host_vars)

    for message, host in hosts.items():
        assert message in run.failures[host.name]
    assert run.modules == []
