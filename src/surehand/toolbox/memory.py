"""The `memory` tool: facts about a user that outlast a conversation."""

import math
from collections import Counter
from collections.abc import Sequence

from ..core.context import Context
from ..core.messages import current_turn
from ..core.tools import Tool
from ..core.values import as_text
from ..store.facts import Fact, Facts
from ..support.errors import ToolError, UsageError, suggest
from ..support.words import terms

RECALLED = 12  # facts, at most, for one question
_NO_STORE = "The memory tool keeps its facts in a store. Make the agent with store=, or drop --no-store."


def _facts(context: Context) -> Facts:
    if context.store is None:
        raise UsageError(_NO_STORE)
    return context.store.facts


def memory(topic: str, fact: str | None, context: Context) -> str:
    """Remember a fact about the user for later conversations. It replaces what the topic held.

    Args:
        topic: A few words, such as "home town"
        fact: What to remember, or null to forget the topic
    """
    facts = _facts(context)
    if fact:
        try:
            facts.keep(topic, fact, context.owner)
        except UsageError as error:
            raise ToolError(str(error)) from error
        return "Remembered."
    if facts.delete(topic, context.owner):
        return "Forgotten."
    topics = [known.topic for known in facts.all(context.owner)]
    raise ToolError(f"Nothing is remembered under {topic!r}. {suggest(topic, topics)}")


def _bearing_on(question: str, facts: Sequence[Fact]) -> list[Fact]:
    """Those that share the rarest words with the question, and then the newest."""
    asked = terms(question)
    shared = {fact: terms(f"{fact.topic} {fact.text}") & asked for fact in facts}
    seen_in = Counter(word for words in shared.values() for word in words)

    def score(fact: Fact) -> float:
        return sum(math.log(len(facts) / seen_in[word]) for word in shared[fact])

    return sorted(facts, key=score, reverse=True)[:RECALLED]


def recall(context: Context) -> str:
    question = current_turn(context.messages)[0].text
    told = "\n".join(message.text for message in context.messages if message.role == "note")
    latest_told = {line.partition('": ')[0]: line for line in told.splitlines()}
    lines = [as_text({fact.topic: fact.text}) for fact in _bearing_on(question, _facts(context).all(context.owner))]
    new = [line for line in lines if line not in latest_told.values()]
    return "\n".join(["Remembered about the user:", *new]) if new else ""


def make_memory() -> Tool:
    return Tool.from_function(memory, effects="idempotent", briefing=recall)
