"""The server that the peers talk to, and a check that it is fair to them."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

sys.path.append(str(Path(__file__).resolve().parent.parent))
import servers

CONTEXT, MAX_TOKENS, STEPS = 8192, 512, 10


class Server:
    def __init__(self, url: str, has_slots: bool) -> None:
        self.url, self._has_slots = url, has_slots

    def request(self, path: str, body: Any = None) -> Any:
        reply = httpx.request("POST" if body else "GET", self.url + path, json=body, timeout=300, trust_env=False)
        return reply.raise_for_status().json()

    def wait_until_idle(self) -> None:
        """No longer busy with a case that timed out."""
        try:
            self.request("/health")
            while self._has_slots and any(slot["is_processing"] for slot in self.request("/slots")):
                time.sleep(0.2)
        except httpx.HTTPError as error:
            raise SystemExit(f"The server stopped ({error}). Run again to resume.") from error


@contextmanager
def serve(binary: Path, gguf: Path, template: Path | None, threads: int, lora: Path | None = None) -> Iterator[Server]:
    flags = ["--offline", "--no-webui", "-c", CONTEXT, "-t", threads, "-n", MAX_TOKENS, "--temp", 0]
    flags += ["--reasoning", "off", *(["--chat-template-file", template] if template else [])]
    flags += ["--lora", lora] if lora else []
    with servers.llama_server(gguf, *flags, program=binary.absolute()) as url:
        yield Server(url, has_slots=True)


@contextmanager
def gateway(gguf: Path, threads: int) -> Iterator[Server]:
    with servers.gateway(gguf, "--threads", threads, "--context", CONTEXT, "--slots", 1) as url:
        yield Server(url, has_slots=False)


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
    except httpx.HTTPError as error:
        problem = f"fails on a request with tools ({error})"
    raise SystemExit(
        f"llama-server {problem}, which would be unfair to the peers. Pass a working chat template with "
        f"--template FILE. For SmolLM3, use {Path(__file__).with_name('smollm3.jinja')}."
    )
