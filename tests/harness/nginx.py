"""A real nginx on loopback, as a mirror, a proxy and a store of signed links."""

import base64
import contextlib
import socket
import subprocess
from urllib.parse import quote

from .host import wait_until

SIGNATURE = "Signature=s3cr3t%2Bsign"
PASSWORD = "s3cr3t/p@ss"  # of the user `me`, below /private/, and below /hidden/, which answers others with 404
CONFIG = """
daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors;
events {{}}
http {{
    log_format plain '$status $request_uri $http_range $body_bytes_sent';
    access_log {folder}/log plain;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    scgi_temp_path {folder}; uwsgi_temp_path {folder};
    server {{
        listen 127.0.0.1:{port};
        listen 127.0.0.1:{tls_port} ssl;
        ssl_certificate {folder}/cert.pem; ssl_certificate_key {folder}/key.pem;
        # As on Huawei's site, a missing file is forbidden.
        location / {{ root {files}; try_files $uri =403; }}
        location /slow/ {{ alias {files}/; limit_rate 1m; }}
        location /private/ {{ alias {files}/; auth_basic private; auth_basic_user_file {folder}/users; }}
        location /hidden/ {{ alias {files}/; if ($http_authorization != "{login}") {{ return 404; }} }}
        location ~ ^/moved/(.*) {{ return 302 /hidden/$1; }}
        location ~ ^/elsewhere/(.*) {{ return 302 https://127.0.0.1:{tls_port}/hidden/$1; }}
        location /unlogged {{ access_log off; return 204; }}
        location /busy/ {{ return 503; }}
        location /signed/ {{ alias {files}/; if ($args !~ "{signature}") {{ return 403; }} }}
    }}
}}
"""
_reserved = []


def free_port():
    """Return a port at which nothing listens. It stays bound, so that only a server that is told of it gets it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    _reserved.append(holder)
    return holder.getsockname()[1]


class Nginx:
    """Serves `files` at `url` and `tls_url`. It answers for any host name, so it also works as an HTTP proxy."""

    def __init__(self, folder, files):
        self._folder, self.port, tls_port = folder, free_port(), free_port()
        self.url, self.tls_url = f"http://127.0.0.1:{self.port}", f"https://127.0.0.1:{tls_port}"
        self.certificate = folder / "cert.pem"
        subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", folder / "key.pem"]
        subprocess.run(["openssl", "req", "-x509", *key, *subject, "-out", self.certificate], check=True)
        values = {"folder": folder, "files": files, "port": self.port, "tls_port": tls_port, "signature": SIGNATURE}
        login = f"Basic {base64.b64encode(f'me:{PASSWORD}'.encode()).decode()}"
        self.login_url = f"http://me:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}"
        (folder / "users").write_text(f"me:{{PLAIN}}{PASSWORD}\n")
        (folder / "nginx.conf").write_text(CONFIG.format(**values, login=login))
        self.start()

    def start(self):
        self._process = subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", self._folder / "nginx.conf"])
        wait_until(self._listens, "nginx")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def settle(self):
        """Wait until the requests that have ended are in the log, as they are once a later one has been answered."""
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(b"GET /unlogged HTTP/1.0\r\n\r\n")
            connection.recv(1)

    def requests(self):
        """[status, path, range, bytes sent] of each finished request."""
        return [line.split() for line in (self._folder / "log").read_text().splitlines()]

    def _listens(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False
