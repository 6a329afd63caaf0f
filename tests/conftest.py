import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import settings

from surehand.support.files import home

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

# Each test process keeps to its share of the cores. llama.cpp's threads crawl when they compete for one.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[int(worker[2:]) :: int(os.environ["PYTEST_XDIST_WORKER_COUNT"])] or cores)

DOWNLOADS = home() / "tests"  # what the tests fetch is kept between runs
DATA = Path(__file__).parent / "data"
TASKS = Path(__file__).parent.parent / "benchmarks" / "tasks" / "dev"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SUREHAND_HOME", str(tmp_path / "home"))
    for name in [name for name in os.environ if name.startswith("SUREHAND_") and name != "SUREHAND_HOME"]:
        monkeypatch.delenv(name)
    return tmp_path / "home"


class Handler(BaseHTTPRequestHandler):
    """A request has `route`, `query`, its body as `raw`, and that as `body` if it is JSON."""

    def do_GET(self):
        self.route, self.query = urlsplit(self.path).path, dict(parse_qsl(urlsplit(self.path).query))
        self.raw, self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))), None
        with suppress(ValueError):
            self.body = json.loads(self.raw)
        self.server.requests.append(self)
        with suppress(OSError):  # the client may hang up
            if reply := self.server.respond(self):
                self.reply(*reply)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def reply(self, status, content, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in content if isinstance(content, list) else [content]:
            chunk = chunk if isinstance(chunk, bytes | str) else json.dumps(chunk)
            self.wfile.write(chunk if isinstance(chunk, bytes) else chunk.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def serve():
    """Start a loopback server. `respond` maps a request to (status, content[, headers]), or answers by itself.

    The content is a chunk or a list of them. A chunk is bytes, text, or other JSON data.
    """
    servers = []

    def start(respond):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.respond, server.requests = respond, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
