"""Whether the adapter changes plain questions, summaries and the text strategies, and what it does to typed answers."""

import argparse

from pydantic import BaseModel

from surehand import Agent, tool
from surehand.models import EmbeddedModel
from surehand.strategies.registry import NAMES

HIVES = {
    "H-12": {"keeper": "Orchard", "frames": 9, "has_queen": True},
    "H-37": {"keeper": "Meadow", "frames": 14, "has_queen": False},
    "H-58": {"keeper": "Riverside", "frames": 11, "has_queen": True},
    "H-90": {"keeper": "Hilltop", "frames": 6, "has_queen": False},
}
PLAIN = [
    "What is the capital of Peru?",
    "Write two lines about autumn.",
    "用一句话解释什么是光合作用。",
    "Sum this up in one sentence: The ferry left late because of fog, and reached the island at noon.",
]


class Hive(BaseModel):
    frames: int
    has_queen: bool


@tool(effects="read")
def search(query: str) -> dict:
    """The record of a beehive, by its number, such as H-10."""
    return next((record for number, record in HIVES.items() if number in query), {})


def typed_questions():
    for number, record in HIVES.items():
        yield f"How many frames does {number} have?", int, record["frames"]
        yield f"Does hive {number} have a queen?", bool, record["has_queen"]
        yield f"Describe hive {number}.", Hive, Hive(**record)


def words(agent, question):
    run = agent.run(question)
    return [(message.text, [str(call) for call in message.calls]) for message in run.messages]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    models = [EmbeddedModel(args.model, threads=args.threads, adapter=adapter) for adapter in ("auto", None)]

    def compare(name, questions, **options):
        agents = [Agent(model, max_tokens=120, **options) for model in models]
        same = sum(words(agents[0], question) == words(agents[1], question) for question in questions)
        print(f"{name}: {same} of {len(questions)} conversations are the same, word for word", flush=True)

    compare("No tools", PLAIN)
    for strategy in NAMES.keys() - {"functions"}:
        compare(strategy, ["How many frames does H-37 have?"], tools=[search], strategy=strategy)
    for name, model in zip(("with", "without"), models, strict=True):
        agent = Agent(model, tools=[search], max_tokens=200)
        right = [agent.run(question, output=kind).output == truth for question, kind, truth in typed_questions()]
        print(f"Typed answers {name} the adapter: {sum(right)} of {len(right)} are right", flush=True)


if __name__ == "__main__":
    main()
