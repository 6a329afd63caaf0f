"""What the tests of the server share."""

import json
import socket
import threading
import time
from contextlib import contextmanager

import httpx
import uvicorn

from surehand import Call
from surehand.core.messages import current_turn


def reported(result):
    """The guard refuses an answer that quotes an error word for word."""
    return result.text.lower() if result.calls[0].error else result.text


def obey(request):
    """A model for questions like `name {"argument": 1}; other {}`. It makes those calls, then reports the results."""
    turn = current_turn(request.messages)
    question = turn[0].text.partition("\n")[0]
    if "{" not in question:
        return f"Heard {' | '.join(m.text for m in request.messages if m.role == 'user')}"
    results, steps = [reported(m) for m in turn if m.role == "tool"], question.split("; ")
    if len(results) == len(steps):
        return f"Got {', '.join(results)}"
    name, _, arguments = steps[len(results)].partition(" ")
    return Call(name, json.loads(arguments))


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return value


def read_events(lines):
    id = None
    for line in lines:
        if line.startswith("id: "):
            id = int(line[4:])
        elif line.startswith("data: "):
            event = json.loads(line[6:])
            assert event.get("position") == id
            id = None
            yield event


class Client(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)
        self.url = url

    def start(self, question, **options):
        response = self.post("/api/runs", json={"question": question, **options})
        assert response.status_code == 201, response.text
        return response.json()["id"]

    @contextmanager
    def follow(self, id, **options):
        with self.stream("GET", f"/api/runs/{id}/events", **options) as response:
            assert response.status_code == 200
            yield read_events(response.iter_lines())

    def events(self, id, **options):
        with self.follow(id, **options) as events:
            return list(events)

    def finish(self, id):
        return self.events(id)[-1]["run"]

    def ask(self, question, **options):
        return self.finish(self.start(question, **options))

    def decide(self, run, **decision):
        return self.post(f"/api/runs/{run['id']}/decision", json={"call_id": run["pending"][0]["id"], **decision})


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            until(lambda: server.started)
            with Client(url) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(10)


def refusal(response, status):
    assert response.status_code == status, response.text
    error = response.json()["error"]
    assert error.keys() >= {"message", "type", "param", "code"}
    return error["message"]
