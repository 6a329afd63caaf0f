"""Surehand's side of `speed.py`: one measure a process, printed as JSON."""

import json
import os
import statistics
import sys
import time
from pathlib import Path

from surehand import Agent, Call, Tool
from surehand.events import CallStarted
from surehand.models import EmbeddedModel, ScriptedModel

PROMPT, DECODE = 128, 32  # tokens
_TOOLS = {
    "get_forecast": ("Get the weather forecast for a city.", {"city": "The city's name."}),
    "get_stock_price": ("Get the latest price of a share.", {"symbol": "The ticker symbol."}),
    "get_flight_status": ("Get the status of a flight.", {"flight_number": "The flight number."}),
    "search_news": ("Search recent news articles.", {"query": "What to look for."}),
    "get_exchange_rate": (
        "Get the exchange rate between two currencies.",
        {"base": "A currency code.", "target": "A currency code."},
    ),
    "get_invoice": ("Get an invoice's amount and due date.", {"invoice_id": "The invoice's ID."}),
    "find_contact": ("Find a person in the address book.", {"name": "The person's name."}),
    "read_file": ("Read a text file.", {"path": "The file's path."}),
    "get_directions": (
        "Get directions between two places.",
        {"origin": "Where to start.", "destination": "Where to go."},
    ),
    "translate_text": (
        "Translate a text.",
        {"text": "The text.", "language": "The language to translate into."},
    ),
}
_MORE_TOOLS = {
    "get_time": ("Get the local time in a city.", {"city": "The city's name."}),
    "track_parcel": ("Find out where a parcel is.", {"tracking_number": "The carrier's number."}),
    "find_recipe": ("Find a recipe.", {"dish": "What to cook.", "diet": "A diet that it must suit."}),
    "define_word": ("Look a word up in the dictionary.", {"word": "The word."}),
    "list_events": ("List the calendar's events of a day.", {"day": "The day, as YYYY-MM-DD."}),
    "search_mail": ("Search the mailbox.", {"query": "Words of the subject or the text."}),
    "get_balance": ("Get an account's balance.", {"account": "The account's name."}),
    "find_train": ("Find the next train.", {"origin": "The station to leave from.", "destination": "Where to go."}),
    "get_score": ("Get a team's latest result.", {"team": "The team's name."}),
    "find_song": ("Search the music library.", {"title": "The song's title.", "artist": "Who performs it."}),
}


def _tool(name, description, keys):
    properties = {key: {"type": "string", "description": text} for key, text in keys.items()}
    schema = {"name": name, "description": description, "parameters": {"properties": properties, "required": [*keys]}}
    return Tool.from_schema(schema, lambda **arguments: "ok", effects="read")


TOOLS = [_tool(name, *about) for name, about in _TOOLS.items()]
QUESTIONS = [
    "What is the forecast for Lisbon?",
    "How is NVDA trading?",
    "Is flight LH438 on time?",
    "Any news about solar panel tariffs?",
    "What is the exchange rate from EUR to JPY?",
    "When is invoice INV-20931 due?",
    "Find Maria Keller in my contacts.",
    "What does the file notes/budget.txt say?",
    "How do I get from Utrecht to Antwerp?",
    'Translate "the meeting starts at noon" into German.',
    "Will it rain in Nairobi?",
]


def engine(path):
    """As llama-bench measures: from an empty cache, after a warm-up. Ours also picks each token."""
    engine = EmbeddedModel(path).runner().engine
    engine.evaluate(list(range(500, 516)), [16])
    started = time.perf_counter()
    engine.evaluate(list(range(1000, 1000 + PROMPT)), [PROMPT])
    read, tokens = time.perf_counter(), [2000]
    for _ in range(DECODE):
        tokens.append(int(engine.evaluate(tokens, [len(tokens)])[0].argmax()))
    return PROMPT / (read - started), DECODE / (time.perf_counter() - read)


def _ask(agent, question):
    """Seconds until the question's first call starts, and that call's tool."""
    started = time.perf_counter()
    calls = [(time.perf_counter() - started, e.call.name) for e in agent.stream(question) if isinstance(e, CallStarted)]
    return calls[0] if calls else (0, None)


def first(path, adapter):
    """A first question, with 20 tools that the loaded model has never read."""
    model = EmbeddedModel(path, cache_bytes=0, adapter=None if adapter == "none" else adapter)
    model.runner()
    tools = [*TOOLS, *(_tool(name, *about) for name, about in _MORE_TOOLS.items())]
    seconds, _ = _ask(Agent(model, tools=tools, max_steps=1), QUESTIONS[0])
    return seconds, model.runner().engine.backend.tokens_read


def calls(path, count, threads=0):
    """Seconds from each question until its call starts. Loading counts from the start of the process."""
    import psutil

    agent = Agent(EmbeddedModel(path, threads=int(threads) or None), tools=TOOLS, max_steps=1)
    runner = agent.model.runner()
    load = time.time() - psutil.Process().create_time()
    asked = [_ask(agent, question) for question in QUESTIONS[: int(count)]]
    memory = psutil.Process().memory_info().rss
    state = Path(f"{path}.{os.getpid()}.kv")
    runner.engine.save(state)
    kv = state.stat().st_size / len(runner.engine.cached) * runner.engine.context
    state.unlink()
    return {
        "load": load,
        "asked": asked,
        "memory": memory / 1e6,
        "file": os.path.getsize(path) / 1e6,
        "kv": kv / 1e6,
    }


def steps():
    """Seconds for one step (a reply and its call) of a nine-call run on a scripted model."""

    def add(a: int, b: int) -> int:
        return a + b

    script = [*(Call("add", {"a": n, "b": 1}) for n in range(9)), "done"]
    agent, times = Agent(ScriptedModel(script * 200), tools=[add]), []
    for _ in range(200):
        started = time.perf_counter()
        assert len(agent.run("Count.").calls) == 9
        times.append((time.perf_counter() - started) / len(script))
    return statistics.median(times)


if __name__ == "__main__":
    print(json.dumps({"engine": engine, "first": first, "calls": calls, "steps": steps}[sys.argv[1]](*sys.argv[2:])))
