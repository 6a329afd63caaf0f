"""What a reader of the manual has: some files, a model, an MCP server and a Surehand server. All are stand-ins."""

import json
import os
import shutil
import socket
import sqlite3
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from conftest import DATA

from surehand import Call
from surehand.core.messages import current_turn
from surehand.models import EmbeddedModel, RemoteModel, ScriptedModel

TOOLS = '''
def seats(train: str) -> int:
    """Count the free seats on a train, such as IC204."""
    return 12
'''
ORDER = {"operationId": "order", "parameters": [{"name": "number", "in": "path", "schema": {"type": "integer"}}]}
SPEC = {"openapi": "3.1.0", "servers": [{"url": "https://shop.example"}], "paths": {"/orders/{number}": {"get": ORDER}}}
NPX = f"""#!{sys.executable} -S
import json, runpy, sys
server = runpy.run_path({str(DATA / "mcp_server.py")!r})
server["TOOLS"].clear()
server["TOOLS"].update(dict.fromkeys(["list_directory", "read_text_file"], {{"readOnlyHint": True}}), write_file={{}})
for request in map(json.loads, sys.stdin.buffer):
    if "id" in request:
        print(json.dumps({{"jsonrpc": "2.0", "id": request["id"], **server["reply"](request)}}), flush=True)
"""
FILES = {
    **dict.fromkeys(["tools.py", "my_tools.py", "trains.py"], TOOLS),
    "my_cases/tools.py": TOOLS,
    "my_cases/cases.jsonl": json.dumps({"id": "a", "kind": "single", "ask": "Seats on IC204?", "answer": ["12"]}),
    "manuals/shop.md": "# Returns\nWithin 30 days.",
    "work/notes.txt": "Buy milk.",
    "shop.yaml": json.dumps(SPEC),
    "tuned/model.gguf": "",
    "bin/npx": NPX,
}
# The model calls each of these tools that it is offered, once in a turn.
ARGUMENTS = {
    "add": {"item": "milk"},
    "calculator": {"expression": "17 * 23"},
    "current_time": {"timezone": "Asia/Shanghai"},
    "delete_draft": {"name": "report"},
    "maths": {"question": "What is 17 * 23?"},
    "phone_location": {"number": "+8613812345678"},
    "read_text_file": {},
    "seats": {"train": "IC204"},
    "sql": {"query": "SELECT * FROM customers"},
    "weather": {"city": "Oslo"},
}


def furnish(monkeypatch):
    """Fill the current folder with the files that pages name."""
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("bin/npx").chmod(0o755)
    for name, sample in {"coffee.jpg": "coffee.png", "scan.png": "page.png"}.items():
        shutil.copy(Path(find_spec("skimage").origin).parent / "data" / sample, name)
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript("CREATE TABLE customers (name, spent); INSERT INTO customers VALUES ('Li', 40)")
    monkeypatch.setenv(
        "PATH", os.pathsep.join([os.path.abspath("bin"), os.path.dirname(sys.executable), os.environ["PATH"]])
    )
    for name in ("SHOP_KEY", "LLM_KEY"):
        monkeypatch.setenv(name, "a-secret")


def reply(request):
    turn = current_turn(request.messages)
    results = {message.calls[0].name: message.text for message in turn if message.role == "tool"}
    arguments = ARGUMENTS | ({"object_detection": {"image": turn[0].files[0].handle}} if turn[0].files else {})
    if "13812345678" not in turn[0].text:  # the guard would refuse a number that nobody gave
        del arguments["phone_location"]
    for tool in request.callable:
        if tool.name in arguments and tool.name not in results:
            return Call(tool.name, arguments[tool.name])
    return f"The tools said: {', '.join(results.values()) or 'nothing'}."


def stand_in_for_models(monkeypatch):
    """Whichever model a page names is made as usual, and then replies from the script."""

    async def load(self):
        pass

    model = ScriptedModel(reply)
    for kind in (EmbeddedModel, RemoteModel):
        monkeypatch.setattr(kind, "load", load)
        monkeypatch.setattr(kind, "generate", lambda _, request: model.generate(request))
    return model


def allow_only(port, monkeypatch):
    """A page's example must not reach the internet, or whatever listens on this machine."""
    connect, resolve = socket.socket.connect, socket.getaddrinfo

    def checked_connect(self, address):
        assert address == ("127.0.0.1", port), f"An example connects to {address}. Give it a stand-in."
        return connect(self, address)

    def checked_resolve(host, *more, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), f"An example looks up {host}. Give it a stand-in."
        return resolve(host, *more, **options)

    monkeypatch.setattr(socket.socket, "connect", checked_connect)
    monkeypatch.setattr(socket, "getaddrinfo", checked_resolve)
