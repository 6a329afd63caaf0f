"""Eight conversations at once, through the gateway with eight slots and through llama-server with eight slots.

Both get the same questions, and stop each reply at the same length.
"""

import argparse
import asyncio
import time

import httpx
import psutil
from servers import gateway, llama_server

from surehand.models.weights.library import fetch

COUNT, TURNS, REPLY = 8, 3, 32
SYSTEM = "You are a patient guide at a science museum. Explain things step by step, and in full sentences. " * 8
TOPICS = ["tides", "volcanoes", "magnets", "rainbows", "glaciers", "comets", "bees", "batteries"]


async def talk(client, topic):
    messages, tokens = [{"role": "system", "content": SYSTEM}], [0, 0]
    for turn in range(TURNS):
        messages.append({"role": "user", "content": f"Write part {turn + 1} of a long essay on {topic}."})
        body = {"messages": messages, "max_tokens": REPLY, "temperature": 0}
        reply = (await client.post("/v1/chat/completions", json=body)).raise_for_status().json()
        messages.append({"role": "assistant", "content": reply["choices"][0]["message"]["content"]})
        usage = reply["usage"]
        tokens[0] += usage["prompt_tokens"] - usage["prompt_tokens_details"]["cached_tokens"]
        tokens[1] += usage["completion_tokens"]
    return tokens


async def measure(name, url):
    async with httpx.AsyncClient(base_url=url, timeout=1200, trust_env=False) as client:
        await client.post(
            "/v1/chat/completions", json={"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 2}
        )
        started = time.perf_counter()
        read, written = map(sum, zip(*await asyncio.gather(*(talk(client, t) for t in TOPICS)), strict=True))
    memory = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
    print(f"| {name} | {time.perf_counter() - started:.1f} | {read} | {written} | {memory / 1e6:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="granite-350m")
    gguf = fetch(parser.parse_args().model)
    print("| Server | Seconds | Tokens read | Tokens written | MB |\n|---|---|---|---|---|")
    for attention in ("on", "off"):
        with llama_server(gguf, "-c", 16384, "-np", COUNT, "-fa", attention, "--reasoning", "off") as url:
            asyncio.run(measure(f"llama-server, flash attention {attention}", url))
    with gateway(gguf, "--slots", COUNT) as url:
        asyncio.run(measure("Surehand", url))


if __name__ == "__main__":
    main()
