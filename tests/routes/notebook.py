"""A host furnished like a ModelArts notebook."""

from tests.routes.support import SITE_PACKAGES, add_jupyter_python, add_probe
from tests.standins import package_name

USER, HOME = "ma-user", "/home/ma-user"
ROOT = f"{HOME}/work/Ascend"
CONDA_ENV = f"{HOME}/anaconda3/envs/PyTorch-2.1.0"
IMAGE = "/usr/local/Ascend/ascend-toolkit"
FLAGS = "--install --quiet --install-for-all"
BASHRC = f"""\
if [ -f /etc/bashrc ]; then . /etc/bashrc; fi
umask 027
export PATH={CONDA_ENV}/bin:$PATH
source {IMAGE}/set_env.sh
source /usr/local/Ascend/nnal/atb/set_env.sh --cxx_abi=0
export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:{IMAGE}/latest/runtime/lib64/stub:/opt/mindie/lib
echo "Tips: only ~/work survives a restart."
"""


def new_notebook(new_host, packages, volume="20g", shares=()):
    host = new_host(family="rhel", shares=[SITE_PACKAGES, *shares])
    host.run(f"useradd --uid 1000 --gid 100 --shell /bin/bash --password '*' --no-create-home {USER}")
    host.run(f"install -d -o {USER} -g 100 -m 750 {HOME}")
    toolkit, nnal = (f"bash {packages / package_name(name, '8.1.RC1')} {FLAGS}" for name in ("toolkit", "nnal"))
    host.run(f"{toolkit} && . {IMAGE}/set_env.sh && {nnal}")
    host.write("/etc/profile.d/ascend.sh", f". {IMAGE}/set_env.sh\n")
    host.write(f"{HOME}/.bashrc", BASHRC, mode=0o640, owner=USER)
    host.write(f"{HOME}/.bash_profile", ". ~/.bashrc\n", mode=0o640, owner=USER)
    add_probe(host)
    add_jupyter_python(host)
    add_jupyter_python(host, CONDA_ENV, USER)
    host.run(f"cp -a {HOME} /var/image-home")
    host.mount_tmpfs(f"{HOME}/work", volume)
    host.run(f"chown {USER}: {HOME}/work; chmod 750 {HOME}/work")
    return host


def image_env(host):
    """What the image's ENV gives the Jupyter server, and so each terminal and kernel."""
    output = host.run(f". {IMAGE}/set_env.sh; env -0", USER).stdout
    return dict(entry.split("=", 1) for entry in output.split("\0")[:-1])


def restart(host):
    """All but the volume is as the image has it."""
    host.kill_all()
    host.run(f"find {HOME} -mindepth 1 -maxdepth 1 ! -name work -exec rm -rf {{}} +; cp -a /var/image-home/. {HOME}")
