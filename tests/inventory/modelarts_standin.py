"""A loopback stand-in for the four ModelArts list calls, shaped after the SDK's models."""

import hashlib
import hmac
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ACCESS_KEY = "SECRETaccesskey"
SECRET_KEY = "SECRETsecretkey"
SECURITY_TOKEN = "SECRETsecuritytoken"
REQUEST_ID = "0123456789abcdef"


def notebook(number, uri="ssh://ma-user@dev.example.invalid:31248", **fields):
    web = {"service": "NOTEBOOK", "uri": "https://example.invalid/lab?token=SECRETweb"}
    ssh = {"service": "SSH", "uri": uri, "key_pair_names": ["team"]}
    return {
        "id": f"{number:08x}-aaaa",
        "name": "nb",
        "status": "RUNNING",
        "flavor": "modelarts.bm.snt9b",
        "image": {"name": "pytorch", "arch": "AARCH64"},
        "pool": {"id": "p1", "name": "pool-a"},
        "workspace_id": "0",
        "user": {"name": "mei"},
        "tags": [{"key": "team", "value": "vision"}],
        "ip": "192.0.2.200",
        "token": "SECRETnotebooktoken",
        "url": "https://example.invalid/SECRETurl",
        "endpoints": [web, ssh] if uri else [web],
    } | fields


def server(number, **fields):
    return {
        "id": f"{number:08x}-bbbb",
        "name": "lite",
        "status": "RUNNING",
        "flavor": "physical.kat2",
        "image": {"name": "hce", "arch": "ARM"},
        "cloud_server": {"id": "c1", "type": "BMS"},
        "key_pair_name": "ops",
        "endpoints": [{"dev_service": "SSH", "uri": "192.0.2.7"}],
    } | fields


@dataclass
class Project:
    # By the path after the project id: notebooks, notebooks/all, dev-servers, dev-servers/all.
    lists: dict = field(default_factory=dict)
    # (status, body) pairs, sent before any list is. A status of None never answers.
    first_replies: list = field(default_factory=list)
    security_token: str | None = None
    requests: list = field(default_factory=list)


class ModelArtsStandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.projects = {}
        self.stopping = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        project_id, resource = url.path.removeprefix("/v1/").split("/", 1)
        project = self.server.projects[project_id]
        query = dict(parse_qsl(url.query))
        project.requests.append((resource, query))

        if not self.is_signed(url) or self.headers["X-Security-Token"] != project.security_token:
            self.reply(401, {"error_code": "APIGW.0301", "error_msg": f"cannot verify {self.headers}"})
        elif project.first_replies:
            self.reply(*project.first_replies.pop(0))
        elif resource.startswith("notebooks") and query.get("limit", "10") not in ("10", "20", "50"):
            self.reply(400, {"error_code": "ModelArts.0101", "error_msg": "bad limit"})
        else:
            instances = project.lists.get(resource, [])
            start = int(query.get("offset", 0))
            end = None if resource == "dev-servers/all" else start + int(query.get("limit", 10))
            self.reply(200, {"data": instances[start:end], "total": len(instances)})

    def is_signed(self, url):
        access_key, names, signature = re.findall(r"=([^,]+)", self.headers["Authorization"])
        headers = "".join(f"{name}:{self.headers[name]}\n" for name in names.split(";"))
        query = "&".join(sorted(url.query.split("&")))
        request = "\n".join(["GET", f"{url.path}/", query, headers, names, hashlib.sha256().hexdigest()])
        text = f"SDK-HMAC-SHA256\n{self.headers['X-Sdk-Date']}\n{hashlib.sha256(request.encode()).hexdigest()}"
        return (access_key, signature) == (ACCESS_KEY, hmac.digest(SECRET_KEY.encode(), text.encode(), "sha256").hex())

    def reply(self, status, body):
        if status is None:
            self.server.stopping.wait()
            return
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("X-Request-Id", REQUEST_ID)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
