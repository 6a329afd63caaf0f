import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from surehand.core.files import home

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
    def do_GET(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.body = json.loads(raw) if raw else None
        self.server.requests.append(self)
        status, content, *headers = self.server.respond(self)
        self.send_response(status)
        for name, value in (headers[0] if headers else {}).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in content if isinstance(content, list) else [content]:
            self.wfile.write(chunk if isinstance(chunk, bytes) else json.dumps(chunk).encode())

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def serve():
    """Start a loopback server. `respond` maps a request to (status, JSON or bytes or chunks[, headers])."""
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
