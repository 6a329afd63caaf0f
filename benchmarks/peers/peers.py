"""Install a peer, keep its adapter running, and put cases to it."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from server import MAX_TOKENS, STEPS, Server

from surehand.core.context import Context
from surehand.core.messages import Call
from surehand.core.tools import Tool
from surehand.core.values import as_text
from surehand.evals.cases import Case
from surehand.evals.results import Attempt
from surehand.support.files import home

ADAPTERS = Path(__file__).resolve().with_name("adapters")
TIMED_OUT, CRASHED = "timed out", "crashed"
ENVIRONMENT = {  # no telemetry, and no proxy
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}


@dataclass(frozen=True)
class Peer:
    venv: str
    script: str
    packages: str
    mode: str = ""

    def install(self) -> Path:
        """The Python of this peer's own environment."""
        folder = home().absolute() / "peers" / self.venv
        python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        record, packages = folder / "installed.txt", ["openai==3.76.1", *self.packages.split()]
        if python.exists() and record.exists() and record.read_text().split() == packages:
            return python
        print(f"Installing {' '.join(packages)}", file=sys.stderr)
        if uv := shutil.which("uv"):
            steps = [[uv, "venv", "-q", "--python", sys.executable, folder]]
            steps += [[uv, "pip", "install", "-q", "--python", python, *packages]]
        else:
            steps = [
                [sys.executable, "-m", "venv", folder],
                [python, "-m", "pip", "install", "-q", *packages],
            ]
        shutil.rmtree(folder, ignore_errors=True)
        if any(subprocess.run(step).returncode for step in steps):
            raise SystemExit(f"Cannot install {self.venv}. Leave it out with --peers.")
        record.write_text("\n".join(packages))
        return python

    def source(self) -> list[bytes]:
        return [(ADAPTERS / name).read_bytes() for name in (self.script, "wire.py")]


# Qwen-Agent imports the last four without requiring them.
_QWEN = "qwen-agent==0.0.34 numpy==2.4.6 python-dateutil==4.0.0 soundfile==0.14.0 tqdm==4.70.2"
PEERS = {
    "bare": Peer("bare", "with_openai.py", ""),
    "langchain": Peer("langchain", "with_langchain.py", "langchain==1.7.1 langchain-openai==1.8.11"),
    "qwen-agent": Peer("qwen-agent", "with_qwen_agent.py", _QWEN),
    "qwen-agent-raw": Peer("qwen-agent", "with_qwen_agent.py", _QWEN, "raw"),
    "pydantic-ai": Peer("pydantic-ai", "with_pydantic_ai.py", "pydantic-ai-slim[openai]==2.82.0"),
    "smolagents": Peer("smolagents", "with_smolagents.py", "smolagents==1.26.0"),
}


def execute(tools: list[Tool], name: str, arguments: Any, calls: list[Call]) -> dict[str, str]:
    """Arguments are coerced and checked as in Surehand. Only a call that passes is added to `calls`."""
    if not (tool := next((tool for tool in tools if tool.name == name), None)):
        return {"error": f"There is no tool named {name!r}."}
    try:
        if isinstance(arguments, str):  # some models encode them twice
            arguments = json.loads(arguments)
        if not isinstance(arguments, dict):
            raise ValueError("they must be a JSON object")
        arguments = tool.mend(arguments)
        args, kwargs = tool.bind(arguments, Context())
    except Exception as error:
        return {"error": f"Invalid arguments for {name}: {error}"}
    calls.append(Call(name, arguments))
    try:
        return {"result": as_text(tool(*args, **kwargs))}
    except Exception as error:
        return {"error": str(error) or type(error).__name__}


class Adapter:
    def __init__(self, peer: Peer, server: Server, folder: Path, timeout: float) -> None:
        self._command = [peer.install(), ADAPTERS / peer.script, f"{server.url}/v1"]
        self._command += [str(STEPS), str(MAX_TOKENS), peer.mode]
        self._server, self._folder, self._timeout = server, folder, timeout
        self._process: subprocess.Popen | None = None

    def prepare(self) -> None:
        """Called between cases, so that neither imports nor a restart are timed."""
        self._server.wait_until_idle()
        if self._process and self._process.poll() is None:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / "adapter.log").open("ab") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._process = subprocess.Popen(self._command, cwd=self._folder, env=os.environ | ENVIRONMENT, **pipes)
        self._inbox = queue.Queue()
        threading.Thread(target=_listen, args=(self._process.stdout, self._inbox), daemon=True).start()
        if "ready" not in self._receive(time.monotonic() + 300):
            raise SystemExit(f"The adapter did not start. See {log.name}.")

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _receive(self, deadline: float) -> dict[str, Any]:
        try:
            if (left := deadline - time.monotonic()) > 0:
                return self._inbox.get(timeout=left)
        except queue.Empty:
            pass
        return {"timeout": True}

    def _exchange(self, message: dict[str, Any], deadline: float) -> dict[str, Any]:
        try:
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        except OSError:
            return {"exited": True}
        return self._receive(deadline)

    def attempt(self, tools: list[Tool], case: Case) -> Attempt:
        deadline, calls, lines = time.monotonic() + self._timeout, [], [f"user: {text}" for text in case.ask]
        start = {"tools": [tool.spec for tool in tools], "instructions": case.instructions, "ask": case.ask}
        message = self._exchange(start, deadline)
        while "call" in message:
            outcome = execute(tools, message["call"], message["arguments"], calls)
            lines.append(f"{message['call']}({as_text(message['arguments'])}) -> {as_text(outcome)}")
            message = self._exchange(outcome, deadline)
        if "answer" in message:
            answer = message["answer"]
            problems = ([] if answer.strip() else ["no answer"]) + case.problems(calls, answer)
            return Attempt(problems, [*lines, f"assistant: {answer}"])
        if "crash" not in message:
            self.stop()
        if "timeout" in message:
            return Attempt([TIMED_OUT, *case.problems(calls, "")], lines)
        self._server.wait_until_idle()  # an outage is no verdict on the peer: this ends the run
        return Attempt([f"{CRASHED}: {message.get('crash', 'exited')}", *case.problems(calls, "")], lines)


def _listen(stream: Any, inbox: queue.Queue) -> None:
    with stream:
        for line in stream:
            if line.endswith(b"\n"):
                inbox.put(json.loads(line))
    inbox.put({"exited": True})
