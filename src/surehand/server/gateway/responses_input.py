"""The items of a request to /v1/responses, as chat messages."""

from typing import Any

from .fields import Refusal

NO_STATE = "The gateway keeps no responses. Send `store: false`, and the whole conversation in `input`."
_ROLES = ("user", "assistant", "system", "developer")


def _part(part: Any) -> str:
    match part:
        case {"type": "input_text" | "output_text", "text": str(text)} | {"type": "refusal", "refusal": str(text)}:
            return text
        case {"type": str(kind)}:
            raise ValueError(
                f"It has a part of type {kind[:40]!r}. Only input_text and output_text, with text, are read."
            )
    raise ValueError("Each part of its content needs a `type`.")


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(_part, content))
    if not isinstance(content, str):
        raise ValueError("Its content must be text, or a list of parts.")
    return content


class _Conversation:
    """A reply's text and calls are items of their own, while a chat holds them in one message."""

    def __init__(self) -> None:
        self.messages: list[dict[str, Any]] = []
        self._waiting: dict[str, str] = {}  # the latest reply's calls that have no output: their names, by id

    def add(self, item: dict[str, Any]) -> None:
        match item.get("type") or ("message" if "role" in item else "item_reference"):
            case "message":
                self._add_message(item)
            case "function_call":
                self._add_call(item)
            case "function_call_output":
                self._add_output(item)
            case "reasoning":
                pass  # another model's thoughts, which only that model can read
            case "item_reference":
                raise ValueError(f"It has no `role`, so it refers to a stored item. {NO_STATE}")
            case kind:
                raise ValueError(f"Its type is {str(kind)[:40]!r}. Send messages, function calls and their outputs.")

    def _ends_on_reply(self) -> bool:
        return bool(self.messages) and self.messages[-1]["role"] == "assistant"

    def _add_message(self, item: dict[str, Any]) -> None:
        role = item.get("role")
        if role not in _ROLES:
            raise ValueError(f"Its role must be one of {', '.join(_ROLES)}.")
        text = _text(item.get("content"))
        follows_its_calls = role == "assistant" and self._ends_on_reply() and self._waiting
        if follows_its_calls:
            reply = self.messages[-1]
            reply["content"] = f"{reply['content']}\n{text}".strip()
            return
        if role == "assistant":
            self._waiting = {}
        self.messages.append({"role": role, "content": text})

    def _add_call(self, item: dict[str, Any]) -> None:
        if not all(isinstance(item.get(key), str) for key in ("call_id", "name", "arguments")):
            raise ValueError("A function call needs `call_id`, `name` and `arguments`, each as text.")
        if not self._ends_on_reply():
            self._add_message({"role": "assistant", "content": ""})
        function = {"name": item["name"], "arguments": item["arguments"]}
        self.messages[-1].setdefault("tool_calls", []).append({"id": item["call_id"], "function": function})
        self._waiting[item["call_id"]] = item["name"]

    def _add_output(self, item: dict[str, Any]) -> None:
        of_that_name = (call_id for call_id, name in self._waiting.items() if name == item.get("name"))
        call_id = str(item.get("call_id") or next(of_that_name, ""))
        if self._waiting.pop(call_id, None) is None:
            raise ValueError(f"It is the output of no function call before it. {NO_STATE}")
        self.messages.append({"role": "tool", "tool_call_id": call_id, "content": _text(item.get("output"))})


def to_messages(instructions: str | None, given: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    items = [{"role": "user", "content": given}] if isinstance(given, str) else given
    conversation = _Conversation()
    if instructions:
        conversation.add({"role": "system", "content": instructions})
    for index, item in enumerate(items):
        try:
            conversation.add(item)
        except ValueError as error:
            raise Refusal(f"input.{index}", str(error)) from error
    if not conversation.messages:
        raise Refusal("input", "Send a question, or a list of items with a message among them.")
    return conversation.messages
