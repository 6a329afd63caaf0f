"""Tools that have a model write the working, and a program do it.

The method is that of "PAL: Program-aided Language Models" (Gao et al., 2022).
"""

import asyncio
import functools
import os
from collections.abc import Callable
from contextlib import closing
from typing import Annotated, TypeVar

from ...core.context import Context
from ...core.messages import Message
from ...core.model import Model, Request, whole_reply
from ...core.tools import tool
from ...models import resolve_model
from ...support.errors import ToolError
from ...support.threads import wait
from ..calculator import calculator
from .cells import unfence
from .interpreter import Interpreter
from .isolation import UNISOLATED, Isolation, choose, lacking
from .process import Limits
from .python import KINDS

T = TypeVar("T")
TRIES = 2
_PROGRAM = "Solve the problem with a short Python program that prints only the answer. Reply with the code alone."
_MATHS = (
    _PROGRAM,
    "A ferry has 140 seats. Three coaches bring 38 people each, and 9 of them stay ashore. How many seats are free?",
    "```python\nseats = 140\naboard = 3 * 38 - 9\nprint(seats - aboard)\n```",
    "一盒茶叶 45 元，打八折。买 6 盒要多少钱？",
    "```python\nprice = 45 * 0.8\nprint(round(6 * price, 2))\n```",
)
_OBJECTS = (
    _PROGRAM,
    "In a row lie a green mug, a red torch and a blue sock. What colour is the thing just left of the sock?",
    '```python\nrow = [("mug", "green"), ("torch", "red"), ("sock", "blue")]\n'
    'names = [name for name, colour in row]\nprint(row[names.index("sock") - 1][1])\n```',
    "A tray holds two white cups, three black cups and a white spoon. Without the spoons, how many things are white?",
    '```python\ntray = [("cup", "white")] * 2 + [("cup", "black")] * 3 + [("spoon", "white")]\n'
    'print(len([name for name, colour in tray if name != "spoon" and colour == "white"]))\n```',
)
_EXPRESSION = (
    "Write the problem as one arithmetic expression, with numbers, + - * / ** and functions such as sqrt. "
    "Reply with the expression alone, and do not work it out.",
    "What is a fifth of the square root of 7,225?",
    "sqrt(7225) / 5",
    "18 的三次方减去 40 是多少？",
    "18 ** 3 - 40",
)


async def _complete(model: Model, messages: list[Message], context: Context) -> str:
    reply = asyncio.create_task(whole_reply(model, Request(tuple(messages), max_tokens=400)))
    try:
        while not (await asyncio.wait([reply], timeout=0.1))[0]:
            if context.cancelled.is_set():
                raise ToolError("Cancelled.")
        return reply.result().text
    finally:
        reply.cancel()


class _Writer:
    """Asks a model for the working, and once more with the error if that fails."""

    def __init__(self, model: str | Model | None, prompt: tuple[str, ...]) -> None:
        self._model, self._prompt = model, prompt

    @functools.cached_property
    def _own(self) -> Model:
        if not self._model and not os.environ.get("SUREHAND_MODEL"):
            raise ToolError("This tool needs a model. Give it to an agent, load it with model=, or set SUREHAND_MODEL.")
        return resolve_model(self._model)

    def solve(self, question: str, context: Context, work: Callable[[str], T]) -> T:
        model = context.model if context.model and not self._model else self._own
        turns = [*self._prompt[1:], question]
        for _ in range(TRIES):
            said = [Message("assistant" if i % 2 else "user", text) for i, text in enumerate(turns)]
            working = wait(_complete(model, [Message("system", self._prompt[0]), *said], context))
            try:
                return work(working)
            except ToolError as error:
                problem = str(error)
            turns += [working, f"That failed:\n{problem}\nWrite it again, corrected."]
        raise ToolError(f"The problem could not be worked out. State it more simply. Last error: {problem}")


def _program_aided(
    description: str, prompt: tuple[str, ...], model: str | Model | None, isolation: str, seconds: float
) -> Callable[..., str]:
    kind, limits, writer = choose(isolation, KINDS), Limits(seconds, 1024, 16, 500), _Writer(model, prompt)
    bare = kind == "none"

    @tool(description=description + UNISOLATED * bare, effects="write" if bare else "read", approval=bare)
    def solve(question: Annotated[str, "The whole problem, in words."], context: Context) -> str:
        if bare and isolation == "auto":  # the user's approval covers the question, and the program is yet unwritten
            raise ToolError(f"This tool runs a program, and there is no sandbox. Tell the user to {lacking(KINDS)}.")

        def work(code: str) -> str:
            with closing(Interpreter(kind, limits)) as interpreter:
                if not (answer := interpreter.run(code, (), context.cancelled).text):
                    raise ToolError("The program printed nothing.")
                return answer

        return writer.solve(question, context, work)

    return solve


def make_math_problem(
    model: str | Model | None = None, isolation: Isolation = "auto", seconds: float = 10
) -> Callable[..., str]:
    """A model (by default the agent's) writes a program, which runs in the [sandbox](sandbox.md)."""
    return _program_aided("Solve a maths word problem exactly.", _MATHS, model, isolation, seconds)


def make_object_puzzle(
    model: str | Model | None = None, isolation: Isolation = "auto", seconds: float = 10
) -> Callable[..., str]:
    """As `math_problem`, with examples about lists of things."""
    description = "Solve a puzzle about the colours, places and counts of objects."
    return _program_aided(description, _OBJECTS, model, isolation, seconds)


def make_math_question(model: str | Model | None = None) -> Callable[..., int | float]:
    """A model (by default the agent's) writes an expression for `calculator`. No code runs."""
    writer = _Writer(model, _EXPRESSION)

    def work(text: str) -> int | float:
        sides = unfence(text).strip().partition("\n")[0].split("=")  # "x = 2 + 2 = 5": the model's sum does not count
        return calculator(next((side for side in sides if not side.strip().isidentifier()), sides[0]))

    @tool(effects="read")
    def math_question(question: str, context: Context) -> int | float:
        """Work out an arithmetic question that is put in words."""
        try:
            return calculator(question)
        except ToolError:
            return writer.solve(question, context, work)

    return math_question
