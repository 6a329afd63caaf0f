"""What a small model reads before it answers."""

from ..core.messages import Message
from ..core.words import is_chinese
from .evidence import Evidence, fold, mentions
from .language import content


def _made_good(evidence: Evidence, result: Message) -> bool:
    """A read failed, but later its value served in another call, or its tool took a value that a result supplied."""
    [call] = result.calls
    if not evidence.in_vain(result) or evidence.changed(call):
        return False
    # If the question names the tool, that it failed is part of the answer.
    values = set() if content(call.name) & content(evidence.question) else set(map(fold, call.arguments.values()))
    following = evidence.results[evidence.results.index(result) + 1 :]
    return any(
        (values and values == set(map(fold, later.arguments.values())))
        or (later.name == call.name and not all(mentions(evidence.said, v) for v in later.arguments.values()))
        for later in (message.calls[0] for message in following if not evidence.in_vain(message))
    )


def _without_wrong_turns(evidence: Evidence) -> list[Message]:
    """With an error in sight, a small model apologises, whatever it found afterwards."""
    steps: list[list[Message]] = []
    for message in evidence.turn:
        if message.role != "tool" or not steps:
            steps.append([])
        steps[-1].append(message)
    kept = [step for step in steps if not (step[1:] and all(_made_good(evidence, result) for result in step[1:]))]
    return [*evidence.messages[: -len(evidence.turn)], *(message for step in kept for message in step)]


def reflection(evidence: Evidence) -> tuple[Message, ...]:
    """A model that never starts a second call may still name its tool. Asked for a yes or no, it goes on too long."""
    question = evidence.question[-400:]
    note = f'Which tool must be called next for "{question}"? Say only its name, or "none" if nothing is missing.'
    return (*evidence.messages, Message("note", note))


def reminded(evidence: Evidence) -> tuple[Message, ...] | None:
    """After several steps a small model reports the last result, and forgets the question and its language."""
    question, steps = evidence.question[-400:], sum(message.role == "assistant" for message in evidence.turn)
    if not evidence.fruitful or (steps < 2 and not is_chinese(question)):
        return None
    lead = "请根据以上结果，用中文简要回答：" if is_chinese(question) else "From the results above, answer briefly: "
    return (*_without_wrong_turns(evidence), Message("note", lead + question))
