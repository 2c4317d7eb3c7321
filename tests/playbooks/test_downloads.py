"""Packages from a URL, against a real nginx. tests/artifacts has the cases that need no host."""

import os
import shutil

import pytest

from tests.artifacts.support import OPS, TOOLKIT, sha256
from tests.harness.host import wait_until
from tests.harness.nginx import SIGNATURE, Nginx, free_port
from tests.playbooks.support import ROOT, assert_refused, call_operator, home_of, vendors, working_release
from tests.standins import custom_package, release


@pytest.fixture
def files(tmp_path, packages):
    (tmp_path / "files").mkdir()
    for name in (TOOLKIT, OPS):
        shutil.copy(packages / name, tmp_path / "files")
    return tmp_path / "files"


@pytest.fixture
def nginx(tmp_path, files, play):
    with Nginx(tmp_path, files) as server:
        play.defaults.update(cann_toolkit_version="9.0.0", cann_toolkit_source=server.url)
        yield server


def downloads(nginx):
    return sorted(
        path.partition("?")[0].rpartition("/")[2] for _, path, wanted, _ in nginx.requests() if wanted != "bytes=0-0"
    )


def test_hosts_download_from_a_mirror_over_tls_or_through_a_proxy(new_host, play, nginx):
    hidden, tls, proxied, untrusted = hosts = [new_host() for _ in range(4)]
    host_vars = {
        hidden: {"cann_toolkit_source": f"{nginx.login_url}/hidden/"},
        tls: {"cann_toolkit_source": nginx.tls_url, "cann_download_ca_path": tls.put(nginx.certificate, "/opt/ca.pem")},
        proxied: {"cann_toolkit_source": f"http://127.0.0.1:{free_port()}", "cann_download_proxy": nginx.login_url},
        untrusted: {"cann_toolkit_source": nginx.tls_url},
    }
    run = play(hosts, host_vars=host_vars, ok=False, args=["-vvv"], cann_download_on="host")
    assert [working_release(host) for host in hosts] == [home_of("9.0.0")] * 3 + [None]
    assert downloads(nginx) == [OPS] * 3 + [TOOLKIT] * 3
    assert_refused(run, untrusted, "is not trusted", "cann_download_ca_path")
    assert "s3cr3t" not in run.output
    assert not any(host.exists(f"{ROOT}/.npuops/staging") for host in hosts[:3])


def test_check_mode_asks_the_mirror_and_names_every_missing_file(new_host, play, nginx, tmp_path):
    lost = ["lost-1.run", f"{nginx.url}/lost-2.run"]
    cases = {
        "complete": ({},),
        "mirror": ({"cann_toolkit_version": "9.0.1"}, "toolkit_9.0.1", "ops_9.0.1", "answered 403"),
        "password": ({"cann_toolkit_source": nginx.url.replace("//", "//me:wr0ng@") + "/private"}, "refused the login"),
        "folder": (
            {"cann_toolkit_source": tmp_path, "cann_custom_ops_packages": lost},
            TOOLKIT,
            OPS,
            "lost-1",
            "lost-2",
        ),
        "list": ({"cann_toolkit_source": ["https://me:wr0ng@mirror.example"]}, "cann_toolkit_source"),
        "text": ({"cann_toolkit_urls": "https://me:wr0ng@mirror.example/a?b=wr0ng"}, "cann_toolkit_urls"),
    }
    hosts = [new_host(name) for name in cases]
    run = play(hosts, ok=False, check=True, host_vars={name: case[0] for name, case in cases.items()})
    assert f"install {OPS}" in run.steps(hosts[0])
    assert "complete" not in run.failures
    for host in hosts[1:]:
        assert_refused(run, host, *cases[host.name][1:])
    assert "wr0ng" not in run.output
    assert downloads(nginx) == []
    assert not any(host.exists(f"{ROOT}/.npuops") for host in hosts)


@pytest.mark.slow
def test_a_changed_url_is_compared_by_content_and_a_renewed_link_is_not_fetched(new_host, play, nginx, files, tmp_path):
    def links(query, toolkit=TOOLKIT, operators="add.run"):
        return {
            "cann_toolkit_urls": {"toolkit": f"{nginx.url}/signed/{toolkit}?{query}&{SIGNATURE}"},
            "cann_custom_ops_packages": [f"{nginx.url}/signed/{operators}?{query}&{SIGNATURE}"],
        }

    custom_package(files / "add.run")
    rebuilt = release(tmp_path / "rebuilt", "9.0.0", components=["toolkit"], files=1)["toolkit"]
    shutil.copy(rebuilt, files / "nightly.run")
    renewed, moved, versioned, nightly, pinned = hosts = [new_host() for _ in range(5)]
    run = play(hosts, diff=True, args=["-vvvv"], **links("versionId=1&Expires=1"))
    assert "s3cr3t" not in run.output
    assert renewed.run("grep -rl s3cr3t /usr/local /etc/profile.d /var/log /root /tmp", check=False).stdout == ""
    before = downloads(nginx)
    custom_package(files / "add.run", operators=("AddCustom", "SubCustom"))
    host_vars = {
        moved: {"cann_toolkit_source": f"http://127.0.0.1:{free_port()}"},
        versioned: links("versionId=2"),
        nightly: {"cann_toolkit_urls": {"toolkit": f"{nginx.url}/nightly.run"}},
        pinned: {"cann_toolkit_checksums": {TOOLKIT: sha256(rebuilt)}},
    }
    run = play(hosts, ok=False, host_vars=host_vars, **links("versionId=1&Expires=2"))
    assert [run.steps(host) for host in (renewed, moved)] == [[], []]
    assert downloads(nginx) == sorted([*before, TOOLKIT, "add.run", "nightly.run"])
    assert (call_operator(versioned, "SubCustom"), vendors(versioned)) == (42, ["customize"])
    assert_refused(run, nightly, "nightly.run is another build", "Remove the installed one first")
    assert_refused(run, pinned, f"cann_toolkit_checksums pins {sha256(rebuilt)}")
    assert [working_release(host) for host in hosts] == [home_of("9.0.0")] * 5
    assert play(versioned, **links("versionId=2")).changed == 0


@pytest.mark.slow
def test_the_controller_downloads_once_for_all_hosts_and_runs(new_host, play, nginx, files, tmp_path):
    play.defaults["cann_custom_ops_packages"] = [f"{nginx.url}/{custom_package(files / 'add.run').name}"]
    cut_off, told = hosts = new_host(), new_host()
    cut_off.write("/etc/environment", f"http_proxy=http://127.0.0.1:{free_port()}\n")
    run = play(hosts, host_vars={told: {"cann_download_on": "Controller"}})
    assert [call_operator(host) for host in hosts] == [42, 42]
    assert downloads(nginx) == [OPS, TOOLKIT, "add.run"]
    assert "the host cannot reach the server" in run.output
    # The next run has a cut file in the cache, and a proxy whose password no ssh may inherit.
    os.truncate(next(play.home.rglob(sha256(files / OPS))), 1000)
    (tmp_path / "ssh").write_text(f'#!/bin/sh\nenv >>{tmp_path}/environments\nexec ssh "$@"\n')
    (tmp_path / "ssh").chmod(0o755)
    later = new_host()
    play(
        later,
        cann_download_on="controller",
        cann_download_proxy=nginx.login_url,
        ansible_ssh_executable=tmp_path / "ssh",
    )
    assert call_operator(later) == 42
    assert downloads(nginx) == [OPS, OPS, TOOLKIT, "add.run"]
    assert "s3cr3t" not in (tmp_path / "environments").read_text()


@pytest.mark.slow
def test_a_cut_download_resumes(host, play, nginx, files):
    release(files, "9.0.0", components=["toolkit"], payload_bytes=8 << 20)
    run = play.start(host, cann_toolkit_source=f"{nginx.url}/slow")
    staging = host.path(f"{ROOT}/.npuops/staging")
    wait_until(lambda: any(part.stat().st_size for part in staging.glob("*.part")), "the first bytes")
    nginx.stop()
    nginx.start()
    assert run.wait().rc == 0
    resumed = [sent for status, path, wanted, sent in nginx.requests() if status == "206" and wanted != "bytes=0-0"]
    assert 0 < int(resumed[0]) < (files / TOOLKIT).stat().st_size
    assert working_release(host) == home_of("9.0.0")
