"""Run one agent against a real llama-server and a real Ollama, and check their errors.

    python benchmarks/check_servers.py [--model granite-350m] [--bin FOLDER]

Programs that are not in FOLDER or on the PATH are installed from conda-forge with micromamba.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

from servers import llama_server, ollama

from surehand import Agent
from surehand.core.files import home
from surehand.models.weights.library import fetch

TOOLS = [Path(__file__).parent / "tasks" / "dev" / "phone" / "tools.py"]


def program(name, folder):
    if not (found := shutil.which(name, path=folder) or shutil.which(name)):
        subprocess.run(
            [
                "micromamba",
                "create",
                "-y",
                "-q",
                "-p",
                folder.parent,
                "-c",
                "conda-forge",
                "llama.cpp",
                "ollama=*=cpu*",
            ],
            check=True,
        )
    return found or folder / name


def check(label, url):
    agent = Agent(f"{url}/v1", tools=TOOLS)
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
    parser.add_argument("--bin", type=Path, default=home() / "servers" / "bin")
    args = parser.parse_args()
    model = fetch(args.model)
    with llama_server(model, program=program("llama-server", args.bin)) as url:
        check("llama-server", url)
    with ollama(model, "local", program("ollama", args.bin)) as url:
        check("Ollama", url)
    print("Both servers passed.")


if __name__ == "__main__":
    main()
