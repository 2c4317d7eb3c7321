"""How the first host passes on a file that is still arriving."""

import http.client
import shutil
import threading
import urllib.request

import pytest
from ansible_collections.npuops.cann.plugins.module_utils._base.pure.errors import CannError
from ansible_collections.npuops.cann.plugins.module_utils._swarm.aria2 import Share
from ansible_collections.npuops.cann.plugins.module_utils._swarm.loopback import web_seed
from ansible_collections.npuops.cann.plugins.module_utils._swarm.sharing import relay

CONTENT = bytes(range(256)) * 40
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.mark.parametrize(
    ("wanted", "part"),
    [(None, slice(None)), ("bytes=5000-", slice(5000, None)), ("bytes=10-9000", slice(10, 9001))],
)
def test_an_answer_waits_for_the_bytes_that_are_yet_to_come(tmp_path, wanted, part):
    path = tmp_path / "file"
    path.write_bytes(CONTENT[:100])
    with path.open("rb") as file, path.open("ab", buffering=0) as writer, web_seed(file, len(CONTENT)) as url:
        threading.Timer(0.2, writer.write, [CONTENT[100:]]).start()
        request = urllib.request.Request(url, headers={"Range": wanted} if wanted else {})
        assert DIRECT.open(request).read() == CONTENT[part]


def test_another_account_cannot_ask_without_the_url(tmp_path):
    (tmp_path / "file").write_bytes(CONTENT)
    with (tmp_path / "file").open("rb") as file, web_seed(file, len(CONTENT)) as url:  # noqa: SIM117
        with pytest.raises(http.client.RemoteDisconnected):
            DIRECT.open(url.rpartition("/")[0] + "/file")


def test_a_relay_leaves_the_disk_space_to_the_delivery(tmp_path):
    size = shutil.disk_usage(tmp_path).free * 3 // 4
    with pytest.raises(CannError, match="no disk space"):
        relay(Share(b"", "127.0.0.1", 0, 1), str(tmp_path / "file"), size)
    assert list(tmp_path.iterdir()) == []
