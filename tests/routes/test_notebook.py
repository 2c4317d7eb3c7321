"""A ModelArts notebook, provisioned from a controller with the example inventories."""

import functools
import http.server
import threading

import pytest
import yaml

from tests.harness import REPO
from tests.routes.notebook import HOME, IMAGE, ROOT, USER, image_env, new_notebook, restart
from tests.routes.support import NEW, PROBE, assert_runs_on, run_in_kernel

pytestmark = pytest.mark.xdist_group("notebook")

RELEASE = f"{ROOT}/cann-{NEW}"
RESTORE = f"{ROOT}/env/cann-restore"
KERNEL = f"{HOME}/.local/share/jupyter/kernels/cann/kernel.json"


def example(name):
    """The example's own settings, with the licence accepted."""
    variables = yaml.safe_load((REPO / f"inventory/modelarts-{name}.yml").read_text())["notebooks"]["vars"]
    assert variables.pop("cann_toolkit_accept_eula") is False
    del variables["ansible_ssh_private_key_file"]
    return variables


@pytest.fixture(scope="module")
def notebooks(new_module_host, module_play, packages):
    hosts = {name: new_notebook(new_module_host, packages) for name in ("volume", "save-image")}
    module_play(list(hosts.values()), host_vars={host: example(name) for name, host in hosts.items()})
    return hosts


@pytest.fixture
def notebook(notebooks):
    return notebooks["volume"]


def assert_every_route_runs_on(host, home):
    inherited = image_env(host)
    # The last is tmux in a terminal: a login shell, whose /etc/profile brings the image's release back.
    for command in (f"bash -ic {PROBE}", f"bash -lc {PROBE}", f"bash -ic 'bash -lic {PROBE}'"):
        seen = assert_runs_on(host.run(command, USER, env=inherited).stdout, home)
        assert not [name for name, value in seen.items() if "ascend-toolkit" in value or "/nnal/" in value]
        assert seen["LD_LIBRARY_PATH"].endswith(":/opt/mindie/lib")
    output = host.ssh(PROBE, USER).stdout
    assert_runs_on(output, home)
    assert output.count("Tips:") == 1
    assert_runs_on(run_in_kernel(host, USER, "cann", inherited), home)


def test_the_account_gets_its_own_release_and_nothing_of_the_images(notebook):
    assert_every_route_runs_on(notebook, RELEASE)


def test_after_a_restart_one_command_restores_the_hooks(notebook, module_play):
    hooks = [f"{HOME}/{name}" for name in (".bashrc", ".bash_profile", ".profile", ".zshenv", "Ascend")] + [KERNEL]
    before, calls = notebook.tree(hooks), notebook.installer_calls()
    restart(notebook)
    assert notebook.login_env(USER)["ASCEND_HOME_PATH"] == f"{IMAGE}/latest"

    for _ in range(2):
        done = notebook.run(f"umask 027; {RESTORE}", USER, env=image_env(notebook))
        assert (f"CANN {NEW} is set up" in done.stdout, done.stderr) == (True, "")
    after = notebook.tree(hooks)
    assert {path: after[path].content for path in after} == {path: before[path].content for path in before}
    assert after[f"{HOME}/.bashrc"].mode == "0640"
    assert_every_route_runs_on(notebook, RELEASE)
    assert module_play(notebook, **example("volume")).changed == 0
    assert notebook.installer_calls() == calls


def test_restore_says_what_stops_it(notebook):
    assert f"belongs to {USER}" in notebook.run([RESTORE], check=False).stderr
    spec = notebook.read(KERNEL)
    notebook.write(KERNEL, "{", owner=USER)
    done = notebook.run([RESTORE], USER, check=False)
    assert notebook.read(KERNEL) == "{"
    notebook.write(KERNEL, spec, owner=USER)
    assert done.returncode == 1 and done.stderr.startswith(f"cann-restore: {KERNEL} cannot be changed")


def test_a_saved_image_needs_nothing_from_the_volume(notebooks):
    host = notebooks["save-image"]
    assert host.run(f"ls -A {HOME}/work").stdout == ""
    assert_every_route_runs_on(host, f"{HOME}/opt/Ascend/cann-{NEW}")


class RealSizes(http.server.BaseHTTPRequestHandler):
    """Tells the sizes of a real release, and has nothing to send."""

    def do_GET(self):
        self.server.ranges.append(self.headers["Range"])
        self.send_response(206)
        self.send_header("Content-Range", f"bytes 0-0/{1_300_000_000 if 'toolkit' in self.path else 2_400_000_000}")
        self.send_header("Content-Length", "1")
        self.end_headers()
        self.wfile.write(b"#")

    def log_message(self, *_):
        pass


def test_the_default_volume_is_refused_before_any_download(new_host, play, packages):
    host = new_notebook(new_host, packages, volume="5g")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), RealSizes) as server:
        server.ranges = []
        threading.Thread(target=functools.partial(server.serve_forever, 0.05)).start()
        try:
            run = play(
                host, ok=False, cann_toolkit_source=f"http://127.0.0.1:{server.server_port}/", **example("volume")
            )
        finally:
            server.shutdown()
    assert f"Not enough space for {ROOT}" in run.message and "5.4 GB is free" in run.message
    assert "enlarge the volume" in run.message
    assert server.ranges == ["bytes=0-0"] * 2
