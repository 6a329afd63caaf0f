"""Run one agent against a real llama-server and a real Ollama, and check their errors.

    python benchmarks/check_servers.py [--model GRANITE]

Programs that are not on the PATH are installed from conda-forge with micromamba.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

from servers import llama_server, ollama

from surehand import Agent
from surehand.models.weights.library import fetch
from surehand.support.files import home

TOOLS = [Path(__file__).parent / "tasks" / "dev" / "phone" / "tools.py"]
# Ollama does not read a GGUF's own template, so here are two for Granite in its language.
PLAIN = """{{ range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}<|end_of_text|>
{{ end }}<|start_of_role|>assistant<|end_of_role|>"""
NATIVE = """<|start_of_role|>system<|end_of_role|>You are a helpful assistant. You may call these tools:
<tools>{{ range .Tools }}
{{ json . }}{{ end }}
</tools>

For each tool call, write:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call><|end_of_text|>
{{ range .Messages }}<|start_of_role|>{{ if eq .Role "tool" }}user<|end_of_role|>
<tool_response>
{{ .Content }}
</tool_response>{{ else }}{{ .Role }}<|end_of_role|>{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}{{ end }}<|end_of_text|>
{{ end }}<|start_of_role|>assistant<|end_of_role|>"""


def program(name, package):
    """Each gets an environment of its own: Ollama crashes beside llama.cpp's copy of ggml."""
    folder = home() / "servers" / name
    if not (found := shutil.which(name) or shutil.which(name, path=folder / "bin")):
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", package], check=True)
    return found or folder / "bin" / name


def check(label, url):
    agent = Agent(f"{url}/v1", tools=TOOLS, max_seconds=60)
    first = agent.run("Which city is the mobile number 13812345678 registered in?")
    second = agent.run("What is the weather in that city?", after=first)
    print(f"{label}:\n  {first}\n  {second}")
    assert [call.name for call in first.calls + second.calls] == ["get_mobile_address", "get_weather"]
    assert "Suzhou" in first.answer
    assert "rain" in second.answer
    assert "one of" in Agent(f"{url}/v1#no-such-model").run("Hi").reason
    assert "exceeds the context" in agent.run("many words " * 6000).reason


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="granite-350m")
    args = parser.parse_args()
    model = fetch(args.model)
    with llama_server(model, program=program("llama-server", "llama.cpp")) as url:
        check("llama-server", url)
    for label, template in (("native", NATIVE), ("prompted", PLAIN)):
        with ollama(model, "local", template, program("ollama", "ollama=*=cpu*")) as url:
            check(f"Ollama, {label} calls", url)
    print("Both servers passed.")


if __name__ == "__main__":
    main()
