"""How a run begins or is taken up again, before the loop has it."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..core.events import Ended, Event, Notice, Said
from ..core.media import File, attach
from ..core.messages import Message
from ..core.openai import from_openai
from ..core.run import SUPERSEDED, Run, owner_of
from ..core.values import clean
from ..support.errors import ToolError, UsageError
from ..support.files import read_text
from ..support.threads import in_thread, resolved

if TYPE_CHECKING:
    from .agent import Agent

RESUMED = Notice("The run was resumed.")  # its place in the log fences off any other writer


def check_question(question: str, after: Any) -> None:
    if not isinstance(question, str) or not question.strip():
        raise UsageError(f"The question must be some text, not {question!r}.")
    if not isinstance(after, Run | str | list | tuple | None):
        raise UsageError("after= takes an earlier Run, its id, or a list of messages in OpenAI's format.")


async def begin(agent: "Agent", question: str, after: Any = None, files: Any = (), **options: Any) -> tuple[Run, Event]:
    """A new run, and its first event, which is not logged yet. `options` are those of `equip`."""
    check_question(question, after)
    after = await _as_it_stands(agent, await look_up(agent, after))
    run = equip(agent, Run(from_openai(after) if isinstance(after, list | tuple) else after), **options)
    run._setup = agent._setup | ({"typed": True} if run._output_type else {})
    attached = list(map(attach, files if isinstance(files, list | tuple) else [files]))
    first = await first_event(agent, run, question, attached)
    if isinstance(after, Run) and run._cancels:
        _cancel(after)
    return run, first


async def _as_it_stands(agent: "Agent", after: Any) -> Any:
    """A run may have gone on elsewhere since this object was made, and the next turn must know what it did."""
    if not (isinstance(after, Run) and (store := agent.store)):
        return after
    if await in_thread(lambda: store._length(after.id)) <= len(after.events):
        return after
    current = await look_up(agent, after.id)
    current._live = after._live
    return current


def _cancel(earlier: Run) -> None:
    """The new turn is told that the open calls did not run. A store records the same with that turn's first event."""
    if earlier._lease:
        raise UsageError(f"Run {earlier.id} is still going. Wait for its end or stop it, and then ask again.")
    earlier._append(Ended("cancelled", SUPERSEDED, "", earlier))


async def look_up(agent: "Agent", run: Any) -> Any:
    """The stored run if `run` is an id, or else `run` itself."""
    if not isinstance(run, str):
        return run
    if (store := agent.store) is None:
        raise UsageError("To find a run by its id, make the agent with store=.")
    return await in_thread(lambda: store.load(run))


def equip(agent: "Agent", run: Run, output: Any = None, user: Any = None, deps: Any = None) -> Run:
    """Give a run what its log cannot hold."""
    if user is not None:
        if run._owner not in ("", owner := owner_of(user)):
            raise UsageError("That run belongs to another user. Pass its own user, or start a new conversation.")
        run._owner, run._live.user = owner, user
    if deps is not None:
        run._live.deps = deps
    if (output := output or (None if run._output_type else agent.output)) is not None:
        from .output import Output

        run._output_type = Output(output)
    return run


def can_resume(run: Run) -> bool:
    """Whether it goes on with no decision. A run whose question was refused has nothing to go on from."""
    return run.status in ("cancelled", "failed") and isinstance(run.events[0], Said) and run.reason != SUPERSEDED


async def filtered(text: str, filters: Sequence[Callable[[str], Any]]) -> str:
    for function in filters:
        if isinstance(changed := await resolved(function(text)), str):
            text = changed
    return text


async def first_event(agent: "Agent", run: Run, question: str, files: Sequence[File]) -> Event:
    try:
        question = await filtered(clean(question), agent.on_question)
    except (ValueError, ToolError) as error:
        return Ended("failed", f"The question was refused: {error}", "", run)
    return Said(Message("user", "\n".join([question, *map(_mention, files)]), files=tuple(files)))


def _columns(file: File) -> list[str]:
    """Those of a table whose first two lines agree on their number. A title row has gaps, and gives none."""
    import csv

    if file.path.suffix.lower() in (".csv", ".tsv"):
        with suppress(UsageError, csv.Error, ValueError):
            lines = read_text(file.path, 4096).splitlines()[:2]
            first, second = csv.reader(lines, delimiter=max(",;\t|", key="".join(lines[:1]).count))
            return first[:30] if len(first) == len(second) > 1 and all(first) else []
    return []


def _mention(file: File) -> str:
    """How the model is told of a file. A table comes with its columns, or the model would guess them."""
    columns = f", columns {json.dumps(names, ensure_ascii=False)}" if (names := _columns(file)) else ""
    return clean(f"[{file.kind}: {file.handle}, {file.name}{columns}]")
