"""Wrong steps that a model might take in a written conversation. They teach its checks, and how to recover."""

import datetime
import random
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..core.messages import Call, Message, current_turn, finished_calls
from ..core.tools import Tool
from ..policy.identifiers import is_identifier
from .rows import Row

_TOKEN = re.compile(r"[A-Za-z0-9][\w.@/-]*[A-Za-z0-9]|\d", re.ASCII)
_EMPTY: tuple[Any, ...] = ([], {}, {"error": "not found"}, {"count": 0, "results": []}, "Nothing matches.")
_NOT_FOUND = (
    *("{value} was not found", "Unknown {key}: {value}", "There is no {key} {value}", "KeyError: '{value}'"),
    *("404 Not Found", "invalid {key} '{value}'", "No record for {value}", "{value} does not exist"),
)


def _shape(value: Any) -> str:
    return re.sub("[a-z]+", "a", re.sub(r"\d", "9", re.sub("[A-Z]", "A", str(value))))


def _look_alikes(value: Any, messages: Sequence[Message]) -> list[Any]:
    """Values in this turn that have the shape of `value`."""
    if type(value) not in (str, int) or not re.search(r"\d", str(value)):
        return []
    tokens = _TOKEN.findall(" ".join(message.text for message in current_turn(messages)))
    return [type(value)(token) for token in dict.fromkeys(tokens) if _shape(token) == _shape(value)]


def _other_digits(text: str, chance: random.Random) -> str:
    return re.sub(r"\d", lambda _: str(chance.randint(1, 9)), text)


def _other_values(tool: Tool, name: str, value: Any, messages: Sequence[Message], chance: random.Random) -> list[Any]:
    schema = tool.spec["function"]["parameters"]["properties"].get(name, {})
    if isinstance(value, bool):
        return [not value]
    if others := [other for other in schema.get("enum") or _look_alikes(value, messages) if other != value]:
        return others
    with suppress(TypeError, ValueError):
        day = datetime.date.fromisoformat(value[:10]) + datetime.timedelta(chance.choice([-1, 1, 2, 7, 30, -365]))
        return [f"{day}{value[10:]}"] if value[4] == "-" else []
    if isinstance(value, int | float) and not is_identifier(name, value):
        return [other for other in (0, 1, value * 10, value + chance.randint(1, 9)) if other != value]
    return []


def _with_a_wrong_value(call: Call, tool: Tool, messages: Sequence[Message], chance: random.Random) -> Iterator[Call]:
    for name, value in chance.sample(list(call.arguments.items()), len(call.arguments)):
        if others := _other_values(tool, name, value, messages, chance):
            yield replace(call, arguments=call.arguments | {name: chance.choice(others)})
            return


def _calls_of(row: Row) -> list[Call]:
    return [call for message in row.messages if message.role == "assistant" for call in message.calls]


def _borrowed(call: Call, messages: Sequence[Message], chance: random.Random) -> Call:
    """A call from another conversation, on the records of this one."""
    alike = {name: _look_alikes(value, messages) for name, value in call.arguments.items()}
    return replace(call, arguments=call.arguments | {name: chance.choice(v) for name, v in alike.items() if v})


def wrong_calls(row: Row, index: int, others: Sequence[Row], chance: random.Random) -> dict[str, list[Call]]:
    """Calls that would be wrong in the place of reply `index`, by their kind of mistake."""
    before, reply = row.messages[:index], row.messages[index]
    tools = {tool.name: tool for tool in row.tools}
    used = {call.name for call in _calls_of(row)}
    foreign = [call for other in others for call in _calls_of(other) if call.name not in used]
    single = reply.calls if len(reply.calls) == 1 else ()  # the wrong value of one may be the right one of another
    later = [call for message in row.messages[index + 1 :] if message.role == "assistant" for call in message.calls]
    found = {
        "written": list(row.label(index).wrong_calls),
        "value": [
            wrong
            for call in single
            if tools[call.name].effects != "read"
            for wrong in _with_a_wrong_value(call, tools[call.name], before, chance)
        ],
        "unasked": [_borrowed(call, before, chance) for call in foreign if tools[call.name].effects != "read"],
        "guessed": [_guessed(call, chance) for call in later[:1] if not row.label(index).wrong_calls],
        "repeat": [Call(done.name, done.arguments) for done in finished_calls(current_turn(before))[-1:]],
    }
    right = [(call.name, call.arguments) for call in _calls_of(row)]
    found["value"] = [call for call in found["value"] if (call.name, call.arguments) not in right]
    return {kind: calls for kind, calls in found.items() if calls}


def _guessed(call: Call, chance: random.Random) -> Call:
    """A later call made too soon, with its identifiers made up."""
    keys = {name: value for name, value in call.arguments.items() if is_identifier(name, value)}
    guesses = {name: type(value)(_other_digits(str(value), chance)) for name, value in keys.items()}
    return replace(call, arguments=call.arguments | guesses)


def misfire(row: Row, index: int, chance: random.Random) -> Call | None:
    """A look-up with the right value in the wrong tool, such as a name in place of an id, and its failure."""
    if len(row.messages[index].calls) != 1:
        return None
    [right] = row.messages[index].calls
    values = _values_for(right, row.messages[index + 1 : index + 2], current_turn(row.messages[:index])[0].text)
    takers = {tool.name: key for tool in row.tools if tool.name != right.name and (key := _only_text_parameter(tool))}
    if not (values and takers):
        return None
    later = [call.name for message in row.messages[index + 1 :] for call in message.calls if call.name in takers]
    name = later[0] if later and chance.random() < 0.7 else chance.choice(list(takers))
    value = chance.choice(values)
    call = Call(name, {takers[name]: value})
    if any((call.name, call.arguments) == (made.name, made.arguments) for made in _calls_of(row)):
        return None
    if chance.random() < 0.3:
        return replace(call, result=chance.choice(_EMPTY))
    return replace(call, error=chance.choice(_NOT_FOUND).format(key=takers[name].replace("_", " "), value=value))


def _values_for(call: Call, results: Sequence[Message], question: str) -> list[str]:
    """Its short texts or, if it lists things, those of the list that the question names."""
    own = [value for value in call.arguments.values() if isinstance(value, str) and 0 < len(value) <= 30]
    listed = [text for result in results for text in re.findall(r': "([^"]{3,30})"', result.text)]
    return own or [text for text in listed if text.casefold() in question.casefold()]


def _only_text_parameter(tool: Tool) -> str | None:
    parameters = tool.spec["function"]["parameters"]
    required = parameters.get("required", ())
    if tool.effects != "read" or len(required) != 1:
        return None
    node = parameters["properties"][required[0]]
    return required[0] if node.get("type") == "string" and "enum" not in node else None


def early_claim(row: Row, index: int) -> str | None:
    """The report of a write, said in the place of that write."""
    writes = {tool.name for tool in row.tools if tool.effects != "read"}
    if not any(call.name in writes for call in row.messages[index].calls):
        return None
    following = index + 1 + len(row.messages[index].calls)
    reports_it = following < len(row.messages) and row.label(following).outcome == "done"
    return row.messages[following].text if reports_it else None


def early_answer(row: Row, index: int, chance: random.Random) -> str | None:
    """The turn's answer with other figures, as if they had been made up."""
    answer = next((m.text for m in row.messages[index:] if m.role == "assistant" and not m.calls), "")
    return _other_digits(answer, chance) if re.search(r"\d\d", answer) else None
