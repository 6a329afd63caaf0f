"""The llama-server that the peers talk to, and a check that it is fair to them."""

import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

CONTEXT, MAX_TOKENS, STEPS = 8192, 512, 10
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    def __init__(self, url: str, process: subprocess.Popen, log: Path) -> None:
        self.url, self._process, self._log = url, process, log

    def request(self, path: str, body: Any = None) -> Any:
        data = body and json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"})
        with _direct.open(request, timeout=300) as response:
            return json.load(response)

    def wait_until_idle(self) -> None:
        """Loaded, and no longer busy with a case that timed out."""
        deadline = time.monotonic() + 600
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                if not any(slot["is_processing"] for slot in self.request("/slots")):
                    return
            time.sleep(0.2)
        raise SystemExit(f"llama-server stopped or hangs. See {self._log}, then run again to resume.")


@contextmanager
def serve(binary: Path, gguf: Path, template: Path | None, threads: int, log: Path) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        binary.absolute(),
        "-m",
        gguf,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--offline",
        "--no-webui",
    ]
    command += ["-np", 1, "-c", CONTEXT, "-t", threads, "-n", MAX_TOKENS, "--temp", 0]
    command += ["-fa", "off"]  # faster on a CPU, and what Surehand uses
    command += ["--jinja", "--reasoning", "off", *(["--chat-template-file", template] if template else [])]
    with log.open("ab") as file:
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        server = Server(f"http://127.0.0.1:{port}", process, log)
        server.wait_until_idle()
        yield server
    finally:
        process.kill()
        process.wait()


_CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
_WEATHER = {"name": "get_weather", "description": "Get the current weather in a city.", "parameters": _CITY}
_TOOLS = [{"type": "function", "function": _WEATHER}]
_QUESTION = {"role": "user", "content": "What is the weather in Paris? Use the tool."}


def missing_from_prompt(server: Server) -> list[str]:
    call = {"name": "get_weather", "arguments": '{"city": "Tromso"}'}
    messages = [
        _QUESTION,
        {"role": "assistant", "tool_calls": [{"id": "call00001", "type": "function", "function": call}]},
        {"role": "tool", "tool_call_id": "call00001", "content": "Sleet and fog"},
    ]
    prompt = server.request("/apply-template", {"messages": messages, "tools": _TOOLS})["prompt"]
    parts = {"the tools": _WEATHER["description"], "past calls": "Tromso", "results": "Sleet and fog"}
    return [part for part, text in parts.items() if text not in prompt]


def check(server: Server) -> None:
    """Stop unless the model sees its tools, calls and results, and the server parses its calls."""
    try:
        if missing := missing_from_prompt(server):
            problem = f"leaves {' and '.join(missing)} out of the prompt"
        else:
            body = {"messages": [_QUESTION], "tools": _TOOLS, "max_tokens": 128}
            if server.request("/v1/chat/completions", body)["choices"][0]["message"].get("tool_calls"):
                return
            problem = "returns no `tool_calls` for a plain request to use a tool"
    except OSError as error:
        problem = f"fails on a request with tools ({error})"
    raise SystemExit(
        f"llama-server {problem}, which would be unfair to the peers. Pass a working chat template with "
        f"--template FILE. For SmolLM3, use {Path(__file__).with_name('smollm3.jinja')}."
    )
