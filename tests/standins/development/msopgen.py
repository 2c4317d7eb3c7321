#!/usr/local/python3.10.17/bin/python3.10
"""`msopgen gen`, with the refusals and exit codes of 8.1.RC1. As there, the first line names the installer's Python."""

import argparse
import json
import os
import re
import shutil
import sys
from pathlib import Path


def refuse(code, message):
    print(f"[ERROR] {message}")
    sys.exit(code)


parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["gen"])
for flag in ("-i", "-c", "-out", "-lan", "-f", "-op", "-m"):
    parser.add_argument(flag)
options = parser.parse_args()
with open("/var/tmp/standin-calls", "a") as calls:
    print("msopgen", *sys.argv[1:], file=calls)

source, out = Path(options.i), Path(options.out)
for path in (source, out):
    if path.resolve() != path.absolute():
        refuse(101, f"The path {path} is soft link. Not support")
if source.stat().st_uid != os.getuid() or (source.stat().st_mode | source.parent.stat().st_mode) & 0o022:
    refuse(101, f"The path {source} should not be written by user group or others, and must be yours.")
names = [entry["op"] for entry in json.loads(source.read_text())]
operator = options.op or (names[0] if len(names) == 1 else names[int(input("Input the number of the ops:")) - 1])
if options.lan != "cpp":
    refuse(1, "This stand-in makes no TBE projects.")

home = Path(os.environ["ASCEND_HOME_PATH"])
if options.m != "1":
    if (out / "build.sh").exists():
        refuse(108, f"{out} is not empty.")
    shutil.copytree(home / "tools/op_project_templates/ascendc/customize", out)
record = (home / "compiler/data/platform_config" / f"{options.c.partition('-')[2]}.ini").read_text()
unit = re.search(r"Short_SoC_version=(\w+)", record)[1].lower()
stem = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", operator).lower()
(out / "op_host").mkdir(exist_ok=True)
(out / f"op_host/{stem}.cpp").write_text(f'this->AICore().AddConfig("{unit}");\nOP_ADD({operator});\n')
(out / f"op_host/{stem}_tiling.h").write_text("#pragma once\n")
(out / f"op_kernel/{stem}.cpp").write_text('#include "kernel_operator.h"\n// The kernel is yet to be written.\n')
print("[INFO] Generation completed.")
