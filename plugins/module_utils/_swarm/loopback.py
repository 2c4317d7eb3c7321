"""Tell the aria2 of this host what it only takes over HTTP: its peers, and a file that is still arriving."""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import IO, Any, Callable, ContextManager, Iterator, Sequence

from .pure.bittorrent import tracker_answer

_POLL_SECONDS = 0.02


def tracker(peers: Sequence[tuple[str, int]]) -> ContextManager[str]:
    """Serve the peers, and give the URL."""
    answer = tracker_answer(peers)

    def respond(request: BaseHTTPRequestHandler) -> None:
        request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(answer), answer))

    return _serving(respond)


def web_seed(file: IO[bytes], size: int) -> ContextManager[str]:
    """Serve a file that grows to `size`, and give the URL. An answer waits for the bytes that are yet to come."""

    def respond(request: BaseHTTPRequestHandler) -> None:
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", ""))
        position, last = (int(wanted[1]), int(wanted[2] or size - 1)) if wanted else (0, size - 1)
        request.send_response(206 if wanted else 200)
        request.send_header("Content-Length", str(last + 1 - position))
        request.send_header("Content-Range", f"bytes {position}-{last}/{size}")
        request.end_headers()
        while position <= last:
            sent = os.sendfile(request.connection.fileno(), file.fileno(), position, last + 1 - position)
            position += sent
            time.sleep(_POLL_SECONDS)

    return _serving(respond)


@contextlib.contextmanager
def _serving(respond: Callable[[BaseHTTPRequestHandler], None]) -> Iterator[str]:
    path = f"/{secrets.token_hex(16)}"  # other accounts can reach the port

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path.startswith(path):
                with contextlib.suppress(ConnectionError):
                    respond(self)

        def log_message(self, *_arguments: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{path}"
        finally:
            server.shutdown()
