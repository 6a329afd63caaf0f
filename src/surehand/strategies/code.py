"""The model writes Python that calls the tools. Each call goes through the loop, so approval works inside the code."""

import re
from collections.abc import Sequence

from ..bridges.replay import parameter_order, python_name, replay
from ..core.messages import Call, Message, current_turn
from ..core.model import Reply, Request
from ..core.tools import Tool
from ..support.excerpt import excerpt
from . import text
from .actions import Action, Execute, Generate, Later, Note
from .text import FINAL

_BLOCK = re.compile(r"```(?:python3?|py|tool_code)?[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_OUTPUT = "Output:\n"
_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "array": "list", "object": "dict"}


def code(request: Request, prompts: text.Prompts = None) -> Action:
    turn, last = current_turn(request.messages), request.messages[-1]
    if _is_code(last) or (last.role == "tool" and any(map(_is_code, turn))):
        return Later(lambda: _run(request, turn))
    if last.role == "assistant":
        return text.finish(last)
    system = text.system_prompt(request, "code", prompts, "\n".join(map(_stub, request.tools)))
    start = text.choices(request, '"```python\\n" CODE "```"', f'"{FINAL} " TEXT')
    shown = text.view(request, system, _write, f"start: {start}\nCODE: /[^`]+/", "\nOutput:")
    return Generate(shown, lambda reply: _read(reply, turn), FINAL)


def _is_code(message: Message) -> bool:
    return message.role == "assistant" and bool(_BLOCK.fullmatch(message.text))


def _read(reply: str, turn: Sequence[Message]) -> Reply:
    before, answer = text.split_final(reply)
    if not (block := _BLOCK.search(before)):
        answer = before if answer is None else answer
        return text.answered(answer, bool(_BLOCK.fullmatch(answer)))
    source = f"```python\n{block[1].rstrip()}\n```"
    return Reply(problem=text.REPEATED) if any(message.text == source for message in turn) else Reply(source)


def _run(request: Request, turn: Sequence[Message]) -> Action:
    """The turn's earlier blocks run again too, so that their variables are there."""
    blocks: list[tuple[str, list[Call]]] = []
    for message in turn:
        if _is_code(message):
            blocks.append((_BLOCK.findall(message.text)[0], []))
        elif message.role == "tool" and blocks:
            blocks[-1][1].append(message.calls[0])
        elif message.role == "note" and re.search("Error: (Timeout|Memory)Error", message.text):
            blocks = blocks[:-1]  # it would only hit its limit again
    if isinstance(outcome := replay(blocks, request.tools), Call):
        return Execute([outcome])
    if not outcome.strip() or outcome.startswith("Error") or "\nError: " in outcome:
        # The model guessed at the results' shape, or did not print them.
        unseen = [call for call in blocks[-1][1][-4:] if not call.error and str(call.result) not in outcome]
        outcome += "".join(f"\n{call} returned {call.result!r}" for call in unseen)
    return Note(_OUTPUT + excerpt(outcome.strip() or "Nothing was printed.", request.max_tokens // 2, turn[0].text))


def _stub(tool: Tool) -> str:
    schema, parameters = tool.spec["function"]["parameters"], []
    notes = [tool.description]
    for name in parameter_order(tool):
        node = schema["properties"][name]
        kind = f"Literal{node['enum']}" if "enum" in node else _TYPES.get(str(node.get("type")), "object")
        default = "" if name in schema.get("required", ()) else f" = {node.get('default')!r}"
        parameters.append(f"{name}: {kind}{default}")
        notes += [f"{name}: {node['description']}"] if "description" in node else []
    return f"- {python_name(tool)}({', '.join(parameters)}): {' '.join(notes)}"


def _write(message: Message) -> str:
    if message.calls:
        return ""
    return (
        f"{FINAL} {message.text}"
        if message.role == "assistant" and message.text and not _is_code(message)
        else message.text
    )
