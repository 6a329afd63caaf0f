"""Ask the teacher model."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.messages import Message
from ..core.model import Model, Request, whole_reply
from ..support.threads import wait
from .journal import Journal
from .progress import counter

_MARKER = re.compile(r"^\s*(?:\d+[.)、]\s+|[-*•]\s+)?[\"“]?|[\"”]?\s*$")


class Teacher:
    """A `task` is the instructions, then examples: a question, its answer, and so on."""

    def __init__(self, model: Model, journal: Path) -> None:
        self._model = model
        self._journal = Journal(journal)
        self.bar = counter("Asking the teacher", None, " answers")

    def _ask(self, task: Sequence[str], question: str, heat: float, **limits: Any) -> str:
        def ask(seed: int) -> str:
            turns = [Message("assistant" if i % 2 else "user", text) for i, text in enumerate([*task[1:], question])]
            sampling = {"temperature": heat, "seed": seed}
            request = Request((Message("system", task[0]), *turns), sampling=sampling, **limits)
            reply = wait(whole_reply(self._model, request))
            return reply.text.rpartition("\n")[0] if reply.cut else reply.text

        identity = json.dumps([getattr(self._model, "name", None), task, question, limits])
        answer = self._journal.answer(identity, question, ask)
        self.bar.update()
        return answer

    def lines(self, task: Sequence[str], question: str, count: int, heat: float = 0.7) -> list[str]:
        """Up to `count`. A small teacher that may not stop rambles on in its last line."""
        grammar = f"start: LINE{' NEXT?' * (count - 1)}\nNEXT: /\\n/ LINE\nLINE: /[^\\s<][^\\n<]*/"
        text = self._ask(task, question, heat, grammar=grammar, max_tokens=40 * count + 30)
        return list(dict.fromkeys(filter(None, (_MARKER.sub("", line) for line in text.splitlines()))))[:count]

    def data(self, task: Sequence[str], question: str, schema: dict[str, Any], heat: float = 0.0) -> Any:
        """None if the answer is not JSON."""
        text = self._ask(task, question, heat, output=schema, max_tokens=200)
        with suppress(ValueError, RecursionError):
            return json.loads(re.sub(r"^```\w*|```$", "", text.strip()), parse_constant=str)
        return None

    def choose(self, task: Sequence[str], question: str, options: Sequence[str]) -> str | None:
        """None if the answer is not among the options."""
        answer = {"type": "string", "enum": list(options)}
        schema = {"type": "object", "properties": {"answer": answer}, "required": ["answer"]}
        reply = self.data(task, question, schema | {"additionalProperties": False})
        chosen = reply.get("answer") if isinstance(reply, dict) else None
        return next((option for option in options if option == chosen), None)
