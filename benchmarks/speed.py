"""Measure Surehand's speed against llama.cpp's own programs, on the same GGUF file and threads.

    python benchmarks/speed.py [--model smollm3-3b]

The first run compiles llama.cpp for this machine, which takes about ten minutes on two cores.
Run nothing else meanwhile. Each measure of ours runs in a process of its own (`speed_probe.py`).
"""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
from servers import llama_server
from speed_probe import DECODE, PROMPT, QUESTIONS, TOOLS

import surehand
from surehand.models.embedded.build import build_engine
from surehand.models.embedded.llama import native_folder
from surehand.models.embedded.machine import default_threads
from surehand.models.weights.library import fetch

HERE = Path(__file__).parent


def probe(*words, **environment):
    command = [sys.executable, HERE / "speed_probe.py", *map(str, words)]
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


def engine_speed(model, rounds):
    """Taking turns spreads a shared machine's changing speed over all three."""
    bench = [
        native_folder() / "llama-bench",
        "-m",
        model,
        "-t",
        default_threads(),
        "-p",
        PROMPT,
        "-n",
        DECODE,
        "-r",
        1,
        "-o",
        "json",
    ]
    speeds = {"llama-bench, native": [], "Surehand, native": [], "Surehand, wheel": []}
    for _ in range(rounds):
        rows = json.loads(subprocess.check_output(list(map(str, bench)), stderr=subprocess.DEVNULL))
        speeds["llama-bench, native"].append([row["avg_ts"] for row in rows])
        speeds["Surehand, native"].append(probe("engine", model))
        speeds["Surehand, wheel"].append(probe("engine", model, SUREHAND_ENGINE="wheel"))
    medians = {name: [statistics.median(column) for column in zip(*runs, strict=True)] for name, runs in speeds.items()}
    for name, (read, decode) in medians.items():
        base = medians["llama-bench, native"]
        print(
            f"{name}: reads {read:.1f} tokens/s ({read / base[0]:.2f}), decodes {decode:.1f} ({decode / base[1]:.2f})"
        )


def ask_server(url, question):
    """Seconds until the reply with its call is whole, and that call's tool."""
    body = {"messages": [{"role": "user", "content": question}], "tools": [tool.spec for tool in TOOLS]}
    body |= {"temperature": 0, "max_tokens": 100, "chat_template_kwargs": {"enable_thinking": False}}
    started = time.perf_counter()
    message = httpx.post(f"{url}/v1/chat/completions", json=body, timeout=900).json()["choices"][0]["message"]
    return time.perf_counter() - started, (message.get("tool_calls") or [{"function": {"name": None}}])[0]["function"][
        "name"
    ]


def time_server(model, flags, slot):
    started = time.perf_counter()
    with llama_server(model, *flags) as url:
        if slot == "restore":
            httpx.post(f"{url}/slots/0?action=restore", json={"filename": "tools"}, timeout=60).raise_for_status()
        loaded = time.perf_counter() - started
        asked = [ask_server(url, question) for question in QUESTIONS]
        if slot == "save":
            httpx.post(f"{url}/slots/0?action=save", json={"filename": "tools"}, timeout=60).raise_for_status()
    return {"load": loaded, "asked": asked}


def call_latency(model, template):
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--slot-save-path", scratch, *(["--chat-template-file", template] if template else [])]
        runs = {"llama-server": time_server(model, flags, "save")}
        runs["llama-server, n-gram drafts and slot restore"] = time_server(
            model,
            [
                *flags,
                "--spec-type",
                "ngram-simple",
                "--spec-ngram-simple-size-n",
                3,
                "--spec-ngram-simple-size-m",
                4,
            ],
            "restore",
        )
    for name, engine in (("Surehand, native", "native"), ("Surehand, wheel", "wheel")):
        probe("calls", model, 1, SUREHAND_ENGINE=engine)  # an earlier run of the program, which saves the prefix
        runs[name] = probe("calls", model, len(QUESTIONS), SUREHAND_ENGINE=engine)
    # Only questions on which all call the same tool: a refusal or a ramble is no measure of speed.
    same = [
        i
        for i in range(1, len(QUESTIONS))
        if len({run["asked"][i][1] for run in runs.values()} - {None}) == 1
        and all(run["asked"][i][1] for run in runs.values())
    ]
    warm = {name: statistics.mean(run["asked"][i][0] for i in same) for name, run in runs.items()}
    cold = {name: run["load"] + run["asked"][0][0] for name, run in runs.items()}
    for name, run in runs.items():
        print(
            f"{name}: warm {warm[name]:.2f} s ({warm['llama-server'] / warm[name]:.2f}x, {len(same)} questions); "
            "after a restart "
            f"{cold[name]:.1f} s ({cold['llama-server'] / cold[name]:.1f}x), of which loading {run['load']:.1f} s"
        )
    run = runs["Surehand, wheel"]
    print(
        f"Memory in use: {run['memory']:.0f} MB; model file {run['file']:.0f} MB, "
        f"KV cache {run['kv']:.0f} MB, the rest {run['memory'] - run['file'] - run['kv']:.0f} MB"
    )


def first_question(model):
    for name, adapter in (("the template's tool list", "none"), ("the adapter's tool list", "auto")):
        seconds, tokens = probe("first", model, adapter, SUREHAND_ENGINE="wheel")
        print(f"A first question among 20 new tools, with {name}: {seconds:.1f} s, {tokens} tokens")


def beside_a_busy_program(model):
    def warm(threads):
        asked = probe("calls", model, 5, threads, SUREHAND_ENGINE="wheel")["asked"]
        return statistics.mean(seconds for seconds, _ in asked[1:])

    idle = warm(0)
    print(f"Idle machine: {idle:.2f} s from a question to its call")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            for name, threads in (("by default", 0), ("with a thread on each core", default_threads())):
                seconds = warm(threads)
                print(f"Beside a busy program, {name}: {seconds:.2f} s ({seconds / idle:.1f}x)")
        finally:
            busy.kill()


def overhead():
    compileall.compile_dir(Path(surehand.__file__).parent, quiet=1)  # as pip does when it installs
    for statement in ("import surehand", "from surehand import Agent"):
        code = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
        times = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
        print(f"{statement}: {1000 * statistics.median(times):.0f} ms")
    print(f"Framework time: {1000 * probe('steps'):.2f} ms a step")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="smollm3-3b")
    parser.add_argument("--template", help="a chat template for llama-server, if the model's own hides tools from it")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["overhead", "engine", "calls", "first", "busy"])
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    if args.only in (None, "overhead"):
        overhead()
    if args.only == "overhead":
        return
    model = fetch(args.model)
    if args.only in (None, "engine", "calls") and not (native_folder() / "llama-server").exists():
        build_engine(["llama-bench", "llama-server"])
    print(f"{args.model}, {default_threads()} threads")
    measures = {
        "engine": lambda: engine_speed(model, args.rounds),
        "calls": lambda: call_latency(model, args.template),
        "first": lambda: first_question(model),
        "busy": lambda: beside_a_busy_program(model),
    }
    for name, measure in measures.items():
        if args.only in (None, name):
            measure()


if __name__ == "__main__":
    main()
