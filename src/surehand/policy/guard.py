"""What may never pass, whichever model wrote it. The guard reads structure and never wording.

Adapters are trained on the reasons below, so their words are part of the prompt format.
"""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..core.messages import Call, Message, current_turn, finished_calls
from ..core.tools import Tool
from ..core.values import as_text
from .figures import Figures
from .identifiers import unsourced_identifier

DOUBT = 0.5  # a call with this much doubt waits for the user
_PHRASE = 12  # characters; a shorter text could stand in an answer by chance

REPEATED = "This call was already made. Use its result."
INVENTED = "{} is not in the conversation. Look it up, or ask the user."
REJECTED = "The user rejected this call. Do not try it again."
UNCONFIRMED = "This call was not run. Ask the user whether they want it."
UNSOURCED = "No result gives the figure {}. Look it up, or answer without it."
PARROTED = "Answer the user in your own words."
FALSE_CLAIM = "No call has made that change. Make it, or say that it was not made."


@dataclass(frozen=True)
class Verdict:
    """The reason for a refusal is for the model, and that for a doubt is for the user."""

    kind: Literal["pass", "refuse", "doubt"] = "pass"
    reason: str = ""


def is_same(a: Call, b: Call) -> bool:
    return (a.name, a.arguments) == (b.name, b.arguments)


def _repeats(done: Sequence[Call], tools: Sequence[Tool], call: Call) -> bool:
    """Whether it was made before, with nothing since then that may have changed its outcome."""
    reads = {tool.name for tool in tools if tool.effects == "read"}
    for earlier in reversed([each for each in done if each.error is None]):
        if is_same(earlier, call):
            return True
        if earlier.name not in reads:
            return False
    return False


def check_call(messages: Sequence[Message], tools: Sequence[Tool], call: Call) -> Verdict:
    """For a call that fits its schema. A model that insists after a refusal may know better, so the user decides."""
    tool = next(tool for tool in tools if tool.name == call.name)
    done = finished_calls(current_turn(messages))
    errors = [earlier.error for earlier in done if is_same(earlier, call)]
    for final in (REJECTED, UNCONFIRMED):
        if final in errors:
            return Verdict("refuse", final)

    if _repeats(done, tools, call):
        reason, doubt = REPEATED, "it was already made"
    elif (value := unsourced_identifier(messages, tool, call)) is not None:
        reason, doubt = INVENTED.format(as_text([value])[1:-1]), f"{value} is not in the conversation"
    else:
        reason, doubt = "", "the model is not sure that you asked for it" if call.doubt >= DOUBT else ""

    insists = errors[-1:] == [reason]
    if reason and not insists:
        return Verdict("refuse", reason)
    if doubt and tool.effects != "read":
        return Verdict("doubt", doubt)
    return Verdict()


def _parrots(turn: Sequence[Message], answer: str) -> bool:
    """Whether the answer holds a note of ours, or a raw error, word for word.

    A model that has been told so, and still quotes one within words of its own, may have a reason.
    """
    ours = [message.text for message in turn if message.role == "note"]
    failed = [message for message in turn if message.role == "tool" and message.calls[0].error is not None]
    ours += [message.text for message in failed]
    ours += [REPEATED, REJECTED, UNCONFIRMED, INVENTED.partition(". ")[2]] if failed else []
    quoted = [text for text in ours if len(text) > _PHRASE and text in answer]
    return answer.startswith(tuple(quoted)) if PARROTED in ours else bool(quoted)


def check_answer(messages: Sequence[Message], answer: str, today: datetime.date | None = None) -> Verdict:
    if _parrots(current_turn(messages), answer):
        return Verdict("refuse", PARROTED)
    if figure := Figures(messages, today).unsourced(answer):
        return Verdict("refuse", UNSOURCED.format(figure))
    return Verdict()
