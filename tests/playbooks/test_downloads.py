"""Packages from a URL, against a real nginx."""

import hashlib

import pytest

from tests.harness.host import wait_until
from tests.harness.nginx import SIGNATURE, Nginx, free_port
from tests.playbooks.support import ROOT, assert_refused, call_operator, home_of, working_release
from tests.standins import custom_package, package_name, release

TOOLKIT, OPS = (package_name(component, "9.0.0") for component in ("toolkit", "ops"))


@pytest.fixture
def files(tmp_path):
    release(tmp_path / "files", "9.0.0")
    return tmp_path / "files"


@pytest.fixture
def nginx(tmp_path, files, play):
    with Nginx(tmp_path, files) as server:
        play.defaults.update(cann_toolkit_version="9.0.0", cann_toolkit_source=server.url)
        yield server


def downloads(nginx):
    return [path for _, path, wanted, _ in nginx.requests() if wanted != "bytes=0-0"]


def test_hosts_download_from_a_mirror_over_tls_or_through_a_proxy(new_host, play, nginx):
    plain, tls, proxied = hosts = [new_host() for _ in range(3)]
    host_vars = {
        plain: {"cann_toolkit_source": f"{nginx.url}/"},
        tls: {"cann_toolkit_source": nginx.tls_url, "cann_download_ca_path": tls.put(nginx.certificate, "/opt/ca.pem")},
        proxied: {"cann_toolkit_source": f"http://127.0.0.1:{free_port()}", "cann_download_proxy": nginx.url},
    }
    play(hosts, host_vars=host_vars, check=True)
    assert nginx.requests() == []
    play(hosts, host_vars=host_vars, cann_download_on="host")
    assert [working_release(host) for host in hosts] == [home_of("9.0.0")] * 3
    assert sorted(downloads(nginx)) == [f"/{OPS}"] * 3 + [f"/{TOOLKIT}"] * 3


def test_a_failed_download_says_why(new_host, play, nginx, files):
    (files / "page").mkdir()
    for name in (TOOLKIT, OPS):
        (files / "page" / name).write_text("<html>Please log in</html>")
    cases = {
        "missing": ({"cann_toolkit_version": "9.0.1"}, "answered 403", "for a missing file too", "9.0.1_linux"),
        "untrusted": ({"cann_toolkit_source": nginx.tls_url}, "is not trusted", "cann_download_ca_path"),
        "busy": ({"cann_toolkit_source": f"{nginx.url}/busy"}, "the server answered 503"),
        "page": ({"cann_toolkit_source": f"{nginx.url}/page"}, f"{TOOLKIT} is an HTML or XML page"),
        "expired": (
            {"cann_toolkit_urls": {"toolkit": f"{nginx.url}/signed/{TOOLKIT}?Signature=0ld"}},
            "may have expired",
        ),
    }
    hosts = [new_host(name) for name in cases]
    run = play(hosts, ok=False, host_vars={name: case[0] for name, case in cases.items()})
    for host in hosts:
        assert_refused(run, host, *cases[host.name][1:])
        assert host.run(f"find {ROOT} -name '*.run'").stdout == ""
    assert "0ld" not in run.output
    assert [status for status, *_ in nginx.requests()].count("503") == 4


def test_signed_links_stay_out_of_logs_and_a_renewed_one_is_the_same_package(host, play, nginx, files):
    (files / TOOLKIT).rename(files / "nightly.run")
    package = custom_package(files / "add.run")

    def signed(expires):
        query = f"?Expires={expires}&{SIGNATURE}"
        return {
            "cann_toolkit_urls": {"toolkit": f"{nginx.url}/signed/nightly.run{query}"},
            "cann_custom_ops_packages": [{"src": f"{nginx.url}/signed/add.run{query}", "sha256": checksum}],
        }

    checksum = hashlib.sha256(package.read_bytes()).hexdigest()
    run = play(host, diff=True, args=["-vvvv"], **signed(1))
    assert call_operator(host) == 42
    assert "s3cr3t" not in run.output
    assert host.run("grep -rl s3cr3t /usr/local /etc/profile.d /var/log /root /tmp", check=False).stdout == ""
    asked = len(nginx.requests())
    assert play(host, **signed(2)).changed == 0
    assert len(nginx.requests()) == asked


def test_the_controller_downloads_once_for_hosts_with_no_way_out(new_host, play, nginx, files):
    custom_package(files / "add.run")
    cut_off, told = hosts = new_host(), new_host()
    cut_off.write("/etc/environment", f"http_proxy=http://127.0.0.1:{free_port()}\n")
    run = play(
        hosts, host_vars={told: {"cann_download_on": "Controller"}}, cann_custom_ops_packages=[f"{nginx.url}/add.run"]
    )
    assert [call_operator(host) for host in hosts] == [42, 42]
    assert sorted(downloads(nginx)) == sorted([f"/{TOOLKIT}", f"/{OPS}", "/add.run"])
    assert "the host cannot reach the server" in run.output


def test_a_cut_download_resumes(host, play, nginx, files):
    release(files, "9.0.0", components=["toolkit"], payload_bytes=4 << 20)
    run = play.start(host, cann_toolkit_source=f"{nginx.url}/slow")
    staging = host.path(f"{ROOT}/.npuops/staging")
    wait_until(lambda: any(part.stat().st_size for part in staging.glob("*.part")), "the first bytes")
    nginx.stop()
    nginx.start()
    assert run.wait().rc == 0
    resumed = [sent for status, path, wanted, sent in nginx.requests() if status == "206" and wanted != "bytes=0-0"]
    assert 0 < int(resumed[0]) < (files / TOOLKIT).stat().st_size
    assert working_release(host) == home_of("9.0.0")
