"""Why a run went as it did. Each prompt is rebuilt from the log, by the code that built it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from ..core.events import CallFinished, Compacted, Decided, Ended, Event, HandedOver, Nested, Notice, Said
from ..core.run_state import RunState
from .config import AgentConfig
from .loop import Loop


@dataclass
class Step:
    """One reply of the model, and what followed from it. The first holds only what came before any reply."""

    prompt: str = ""
    lines: list[str] = field(default_factory=list)  # each begins with who wrote it


async def explain(agent: AgentConfig | None, run: RunState) -> list[Step]:
    """Without the agent, there are no prompts."""
    steps = [Step()]
    replayed = run.beginning()
    for event in run.events:
        if _is_reply(event):
            steps.append(Step(await Loop(agent, replayed, today=run.day).next_prompt() if agent else ""))
        steps[-1].lines += _lines(event, replayed)
        replayed.append(event)
    return steps


def _is_reply(event: Event) -> bool:
    return isinstance(event, Said) and event.message.role == "assistant" and not event.planned


def _lines(event: Event, run: RunState) -> Iterator[str]:
    """`run` is as it stood before the event."""
    match event:
        case Said():
            yield from _said(event)
        case CallFinished(call, text, seconds) if call.id in run.started:
            yield f"tool {call.name}, {seconds:.1f} s: {text}"
        case CallFinished(call, text):
            yield f"Surehand did not run {call.name}: {text}"
        case Decided(call, verdict):
            yield f"user {verdict}: {call}"
        case Nested(call_id, inner):
            yield from (f"    {line}" for line in _lines(inner, run.child(call_id)))
        case HandedOver(agent):
            yield f"Surehand: {agent} takes over."
        case Compacted():
            yield "Surehand: The context was full, so old turns or long results were cut."
        case Notice(text):
            yield f"Surehand: {text}"
        case Ended(status, reason):
            yield f"Surehand, {status}: {reason}"


def _said(said: Said) -> Iterator[str]:
    message = said.message
    author = "strategy" if said.planned else {"assistant": "model", "note": "Surehand"}.get(message.role, message.role)
    if message.text:
        yield f"{author}: {message.text}"
    for call in message.calls:
        doubt = f" (doubt {call.doubt:.0%})" if call.doubt else ""
        yield f"{author} calls {call}{doubt}"
    if _is_reply(said):
        yield f"Surehand: {_measures(said)}"


def _measures(reply: Said) -> str:
    usage = reply.usage
    parts = [f"{usage.prompt} tokens of prompt, {usage.cached} of them cached, {usage.generated} written"]
    if reply.seconds is not None:
        parts.append(f"{reply.seconds:.1f} s")
    if reply.sureness is not None:
        parts.append(f"{reply.sureness:.0%} sure of whether and which tool to call")
    if reply.outcome:
        parts.append(f"outcome {reply.outcome}")
    return "; ".join(parts) + "."


def as_text(steps: list[Step]) -> str:
    """A prompt is shown from the line at which it leaves the last one."""
    lines = list(steps[0].lines)
    last: list[str] = []
    for number, step in enumerate(steps[1:], 1):
        lines.append(f"\n--- Step {number} ---")
        prompt = step.prompt.splitlines()
        shared = len(list(takewhile(bool, map(str.__eq__, last, prompt))))
        if shared:
            lines.append("| (as before, and then)")
        lines += [f"| {line}" for line in prompt[shared:]]
        lines += step.lines
        last = prompt
    return "\n".join(lines)
