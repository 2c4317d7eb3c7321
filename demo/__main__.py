"""What `make demo` shows. demo/run starts it, with a new folder as its argument."""

from __future__ import annotations

import os
import re
import shutil
import signal
import sys
import textwrap
from pathlib import Path

from .fleet import REPO, Fleet, Host

HOSTS = [
    Host("train-1", "training", "910B4", "9.0.0"),
    Host("train-2", "training", "910B4", "9.0.0"),
    Host("infer-1", "inference", "310P3", "8.3.RC1"),
]
SESSION = [
    "echo $ASCEND_CUSTOM_OPP_PATH",
    "g++ add.cpp -o add -I$ASCEND_HOME_PATH/include -L$ASCEND_HOME_PATH/lib64 -lascendcl \\\n"
    "      -I$ASCEND_CUSTOM_OPP_PATH/op_api/include -L$ASCEND_CUSTOM_OPP_PATH/op_api/lib -lcust_opapi",
    "./add",
]


def say(fleet: Fleet, text: str) -> None:
    """A host's home is shown as ~, and the demo's folder as it is reached from the clone."""
    for host in fleet.hosts:
        text = text.replace(f"{fleet.home(host)}/", "~/")
    print(text.replace(f"{REPO}/", ""), flush=True)


def converge(fleet: Fleet, log_name: str) -> str:
    done = fleet.play("site.yml", log_name)
    if done.returncode:
        sys.exit(f"{done.stdout}\ndemo: the play failed.")
    return done.stdout


def reported(output: str, host: Host, field: str) -> str:
    """A field of the host's summary, or of its line in the recap."""
    match = re.search(rf"^(?:ok: \[{host.name}\] =>[^[]*? {field}: (.*)|{host.name} +:.* {field}=(\d+))", output, re.M)
    return match[1] or match[2] if match else sys.exit(f"{output}\ndemo: the play gave no {field} for {host.name}.")


def provision(fleet: Fleet) -> None:
    say(fleet, "\n1. ansible-playbook site.yml: toolkit, ops, one custom operator, environment")
    output = converge(fleet, "first-play.log")
    for host in fleet.hosts:
        changed, chip, release = (reported(output, host, field) for field in ("changed", "chip", "release"))
        say(fleet, f"   {host.name}  changed={changed}  {chip}  {release}")


def use(fleet: Fleet, host: Host) -> None:
    say(fleet, f"\n2. A new shell on {host.name}, with nothing sourced by hand")
    shutil.copy(REPO / "demo/add.cpp", fleet.home(host))
    for command in SESSION:
        done = fleet.new_shell(host, command)
        say(fleet, textwrap.indent(f"$ {command}\n{done.stdout}".rstrip(), "   "))
        if done.returncode:
            sys.exit("demo: that command failed.")


def repeat(fleet: Fleet) -> None:
    say(fleet, "\n3. The same play again")
    output = converge(fleet, "second-play.log")
    changed = {host.name: reported(output, host, "changed") for host in fleet.hosts}
    say(fleet, "\n".join(f"   {name}  changed={count}" for name, count in changed.items()))
    if set(changed.values()) != {"0"}:
        sys.exit("demo: the second play should have changed nothing.")


def audit(fleet: Fleet, broken: Host) -> None:
    say(fleet, f"\n4. ansible-playbook playbooks/audit.yml, after deleting the kernels of {broken.name} on purpose")
    shutil.rmtree(fleet.home(broken) / f"Ascend/cann-{broken.version}/opp/built-in/op_impl/ai_core/tbe/kernel")
    done = fleet.play("playbooks/audit.yml", "audit.log")
    table = re.search(r"^HOST .*^Evidence and fixes: [^\n]*", done.stdout, re.M | re.S)
    if not table or reported(done.stdout, broken, "failed") == "0":
        sys.exit(f"{done.stdout}\ndemo: the audit should have found what is wrong with {broken.name}.")
    say(fleet, textwrap.indent(table[0], "   "))


def main(folder: Path) -> None:
    if os.geteuid() == 0:
        sys.exit("demo: as root this would change /etc. Start it with `make demo`.")
    print("The playbooks are real. The packages and the NPUs are stand-ins, and each host is a folder.", flush=True)
    fleet = Fleet(folder, HOSTS)
    provision(fleet)
    use(fleet, HOSTS[0])
    repeat(fleet)
    audit(fleet, HOSTS[1])
    say(fleet, f"\nThe demo went as planned. Its hosts, inventory and whole logs are in {folder}.")


signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `make demo | head` ends quietly
main(Path(sys.argv[1]))
