"""Hold many streams open on a scripted model, and report errors, the server's memory and the time that it adds.

    python benchmarks/streams.py [--streams 200] [--rounds 10]

The model writes 20 pieces in exactly 2 seconds, so all that a request takes beyond that is the server's and the
client's. Every request carries a token, and runs go to a SQLite file. Run nothing else meanwhile.
"""

import argparse
import asyncio
import http.client
import json
import multiprocessing
import socket
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import uvicorn

from surehand import Agent
from surehand.models import Model, Reply
from surehand.server import Limits, create_app
from surehand.store import Store
from surehand.store.tokens import Tokens

PIECES = [f"word{n} " for n in range(19)] + ["end."]
ANSWER, SECONDS, WARM_ROUNDS = "".join(PIECES), 2.0, 2


class Paced(Model):
    def __init__(self, peak):
        self._open, self._peak = 0, peak

    async def generate(self, request):
        started, seconds = time.monotonic(), SECONDS if request.messages[-1].text == "slow" else 0
        self._open += 1
        self._peak.value = max(self._peak.value, self._open)
        try:
            for count, piece in enumerate(PIECES, 1):
                await asyncio.sleep(started + seconds * count / len(PIECES) - time.monotonic())
                yield piece
            yield Reply(ANSWER)
        finally:
            self._open -= 1


def serve(listener, store, streams, peak):
    app = create_app(Agent(Paced(peak)), store=store, limits=Limits(queue=streams + 8))
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])


class Client(http.client.HTTPConnection):
    def __init__(self, port, token):
        super().__init__("127.0.0.1", port, timeout=120)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def _fetch(self, path, body=None):
        self.request("POST" if body else "GET", path, body and json.dumps(body).encode(), self._headers)
        response = self.getresponse()
        if response.status >= 300:
            raise OSError(f"{response.status} {response.read()[:200]}")
        return response

    def _events(self, path, body=None):
        return [json.loads(line[6:]) for line in self._fetch(path, body).read().splitlines() if line[:7] == b"data: {"]

    def gateway(self, question):
        body = {"model": "default", "stream": True, "messages": [{"role": "user", "content": question}]}
        return "".join(e["choices"][0]["delta"].get("content", "") for e in self._events("/v1/chat/completions", body))

    def runs(self, question):
        id = json.load(self._fetch("/api/runs", {"question": question}))["id"]
        return self._events(f"/api/runs/{id}/events")[-1]["run"]["answer"]

    def timed(self, route, question):
        """The milliseconds beyond the model's own, or None after an error."""
        started = time.perf_counter()
        try:
            if (answer := getattr(self, route)(question)) != ANSWER:
                raise OSError(f"wrong answer {answer!r}")
        except (OSError, LookupError, http.client.HTTPException) as error:
            print(f"{route}: {error!r}", file=sys.stderr)
            self.close()
            return None
        return (time.perf_counter() - started - SECONDS * (question == "slow")) * 1000


def measure(route, port, token, server, peak, streams, rounds):
    memory, peak.value = [], 0

    def stream(number):
        time.sleep(SECONDS * number / streams)  # arrivals are spread evenly, and each stream asks again at once
        with closing(Client(port, token)) as client:
            times = []
            for _ in range(WARM_ROUNDS + rounds):
                times.append(client.timed(route, "slow"))
                if number == 0:
                    memory.append(server.memory_info().rss / 1e6)
            return times

    with closing(Client(port, token)) as client:
        alone = [client.timed(route, "quick") for _ in range(20 * rounds)]
    with ThreadPoolExecutor(streams) as pool:
        loaded = list(pool.map(stream, range(streams)))
    errors = alone.count(None) + sum(times.count(None) for times in loaded)
    added = [ms for times in loaded for ms in times[WARM_ROUNDS:] if ms is not None]
    return {
        "route": route,
        "streams_at_once": peak.value,
        "requests": len(alone) + sum(map(len, loaded)),
        "errors": errors,
        "added_ms_alone": round(statistics.median(ms for ms in alone if ms is not None), 1),
        "added_ms_median": round(statistics.median(added), 1),
        "added_ms_p99": round(statistics.quantiles(added, n=100, method="inclusive")[-1], 1),
        "memory_mb_by_round": [round(mb, 1) for mb in memory[WARM_ROUNDS:]],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--streams", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=10)
    args, spawn = parser.parse_args(), multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with closing(Store(store := Path(folder) / "runs.db")) as opened:
            token = Tokens(opened).create("benchmark", rate=10**9)
        peak = spawn.Value("i", 0, lock=False)
        (process := spawn.Process(target=serve, args=(listener, store, args.streams, peak))).start()
        try:
            known, errors = (listener.getsockname()[1], token, psutil.Process(process.pid), peak), 0
            for route in ("gateway", "runs"):
                print(json.dumps(result := measure(route, *known, args.streams, args.rounds)), flush=True)
                errors += result["errors"]
        finally:
            process.kill()
            process.join()
    return int(errors > 0)


if __name__ == "__main__":
    sys.exit(main())
