"""What aria2 is served on loopback."""

import http.client
import threading
import urllib.request

import pytest
from ansible_collections.npuops.cann.plugins.module_utils._swarm.loopback import web_seed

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
