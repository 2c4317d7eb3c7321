"""operator.yml with projects as people have them: their own tests, Huawei's trees, a shared server, a notebook."""

import re
import shlex
from pathlib import Path

import pytest

from tests.operators.support import ROOT, calls, live_vendors, prefixed, result_of
from tests.playbooks.support import call_operator
from tests.standins.operators import (
    KERNEL,
    LOOSE_RESULT,
    NAN_RESULT,
    WRONG_RESULT,
    aclnn_invocation,
    cann_ops_tree,
    case_file,
    msopgen_project,
    ops_tree,
)


@pytest.mark.slow
def test_the_gate(new_host, provision, play, tmp_path):
    nan, loose, allowed, command, sample = hosts = [new_host() for _ in range(5)]
    provision(hosts)
    cases = case_file(tmp_path / "cases/cases.json", names=("only",))
    off = msopgen_project(tmp_path / "loose", kernel=KERNEL + LOOSE_RESULT)
    host_vars = {
        nan: {"project": msopgen_project(tmp_path / "nan", kernel=KERNEL + NAN_RESULT), "test_cases": [cases]},
        loose: {"project": off, "test_cases": [cases]},
        allowed: {"project": off, "test_cases": [cases], "msopst_args": "-err_thr [0.01,0.05]"},
        sample: {"project": off, "test_command": "echo '[ERROR] result error'"},
        command: {
            "project": off,
            "test_command": '{ echo "$WORDS"; exit 3; } | cat; true',
            "test_environment": {"WORDS": "it's $(wrong)"},
        },
    }

    run = play(hosts, "operator.yml", ok=False, host_vars=prefixed(host_vars))

    assert "(1000 of 1000 elements are NaN or infinite)" in run.failures[nan.name]
    assert "output y: 49 of 1000 elements are wrong: [0] is 2.1796875, not 2; [1] is" in run.failures[loose.name]
    assert "Failed: test_command (it exited 3). it's $(wrong) " in run.failures[command.name]
    assert "(it printed [ERROR] result error)" in run.failures[sample.name]
    assert "largest error 0.0824, tolerance 0.01" in result_of(run, allowed, "errors")[0]
    assert [bool(live_vendors(host)) for host in hosts] == [False, False, True, False, False]
    notes = " ".join(result_of(run, allowed, "notes"))
    assert "from: AddCustom (float16); AddCustom (float32)" in notes
    assert "This is a Release build" in notes
    assert "--kernel-name=AddCustom " in result_of(run, allowed, "commands")["msprof"]


@pytest.mark.slow
def test_huaweis_trees_and_a_host_without_an_npu(new_host, provision, play, tmp_path):
    math, transformer, silent, cann_ops, builder = hosts = [*(new_host() for _ in range(4)), new_host(chip=None)]
    provision(hosts)
    gelu = {"ops": ["gelu"], "build_type": "Debug"}
    host_vars = {
        math: {
            "project": ops_tree(tmp_path / "math", like="ops-math"),
            "build_args": ["--cann_3rd_lib_path=/t"],
            **gelu,
        },
        transformer: {"project": ops_tree(tmp_path / "transformer", like="ops-transformer"), **gelu},
        silent: {"project": ops_tree(tmp_path / "silent", KERNEL + WRONG_RESULT, "ops-transformer"), **gelu},
        cann_ops: {"project": cann_ops_tree(tmp_path / "cann-ops"), "ops": ["add_custom"]},
        builder: {"project": msopgen_project(tmp_path / "add"), "soc": "Ascend910B4", "deploy": False},
    }

    run = play(hosts, "operator.yml", ok=False, host_vars=prefixed(host_vars))

    assert list(run.failures) == [silent.name]
    assert "Failed: gelu (build.sh exited 1)" in run.failures[silent.name]
    assert result_of(run, math, "passed") == result_of(run, transformer, "passed") == ["test_aclnn_gelu"]
    assert result_of(run, cann_ops, "tests") == "2 passed"
    assert "-conf" in calls(cann_ops, "msopst")[0]
    assert set(result_of(run, builder, "commands")) == {"msdebug", "msprof", "msprof_simulator"}
    assert live_vendors(builder) == []


@pytest.mark.slow
def test_an_own_test_then_profiles_and_an_undone_edit(host, provision, play, tmp_path):
    provision(host)
    project, program = msopgen_project(tmp_path / "AddCustom"), aclnn_invocation(tmp_path / "AclNNInvocation")
    kernel = project / "op_kernel/add_custom.cpp"
    options = {
        "user": "alice",
        "become": True,
        "cann_operator_project": project,
        "cann_operator_vendor": "acme",
        "cann_operator_build_type": "Debug",
        "cann_operator_test_command": "cd ../AclNNInvocation && bash run.sh",
        "cann_operator_profile": "Device",
        "cann_operator_program_dir": "../AclNNInvocation/build",
        "cann_operator_debug_program": "./execute_add_op",
    }
    first = play(host, "operator.yml", **options)
    [old] = live_vendors(host)
    took = result_of(first, host, "microseconds")
    assert "no earlier build" in result_of(first, host, "duration")
    assert [path.name for path in Path(result_of(first, host, "profile")).glob("*/*")] == ["OpBasicInfo.csv"]

    kernel.write_text(f"{KERNEL}// slower\n")
    second = play(host, "operator.yml", **options)
    assert f"took {took + 10:g} us on the device; the previous build took {took:g} us" in result_of(
        second, host, "duration"
    )
    cache = host.run(["ccache", f"--dir={ROOT}/.npuops/operators/.ccache", "--print-stats"]).stdout
    assert re.search(r"^files_in_cache\s+[1-9]", cache, re.M), cache
    [advice] = re.findall("`(.*)`", result_of(second, host, "advice"))
    opened = host.run(f"{advice}; echo $ASCEND_CUSTOM_OPP_PATH", "bob", env={"ASCEND_CUSTOM_OPP_PATH": old}).stdout
    assert opened.split() == live_vendors(host) != [old]

    kernel.write_text(KERNEL)
    (program / "run.sh").write_text((program / "run.sh").read_text() + "# edited\n")
    undone = play(host, "operator.yml", **options | {"cann_operator_profile": "simulator"})
    assert (len(calls(host, "build")), result_of(undone, host, "microseconds")) == (2, took)
    words = shlex.split(result_of(undone, host, "commands")["msdebug"])
    compiled, shown = words[words.index("-o") + 1].split()[3:5]
    assert compiled == f"{ROOT}/.npuops/operators/AddCustom/build/project/op_kernel"
    assert host.run(["cat", f"{shown}/add_custom.cpp"], "alice").stdout == KERNEL

    for path in program.iterdir():
        host.write(f"/home/bob/{path.name}", path.read_text(), owner="bob")
    host.login("bash run.sh", "bob")
    assert host.exists(f"{ROOT}/custom_ops/AddCustom/op_api/include/aclnn_add_custom.h")


@pytest.mark.slow
def test_two_people_on_a_shared_server(host, provision, play, tmp_path):
    provision(host)
    hers = msopgen_project(tmp_path / "alice/AddCustom")
    his = msopgen_project(tmp_path / "bob/AddCustom", kernel=KERNEL + WRONG_RESULT)
    play(host, "operator.yml", user="alice", become=True, cann_operator_project=hers)
    shared, prefix = live_vendors(host), host.tree(ROOT)

    refused = play(host, "operator.yml", ok=False, cann_operator_project=his)
    assert f"from the project {hers} of root (login alice)" in refused.message

    alone = play(host, "operator.yml", user="bob", cann_operator_project=his)
    assert "/home/bob/Ascend/custom_ops/AddCustom-" in result_of(alone, host, "commands")["msdebug"]
    assert (call_operator(host, user="bob"), call_operator(host, user="alice")) == (0, 42)
    assert (host.tree(ROOT), live_vendors(host, "bob")[1:]) == (prefix, shared)
    assert play(host, "operator.yml", user="bob", cann_operator_project=his, cann_root=ROOT).changed == 0

    play(host, "operator.yml", cann_operator_project=his, cann_operator_replace=True)
    assert call_operator(host, user="alice") == 0
