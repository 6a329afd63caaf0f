"""Ask the teacher model. Every answer is kept at once, so a stopped run never asks twice."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.messages import Message
from ..core.model import Model, Request, whole_reply
from ..support.files import explain_disk_errors
from ..support.threads import wait
from .progress import counter

_MARKER = re.compile(r"^\s*(?:\d+[.)、]\s+|[-*•]\s+)?[\"“]?|[\"”]?\s*$")


class Teacher:
    """A `task` is the instructions, then examples: a question, its answer, and so on."""

    def __init__(self, model: Model, journal: Path) -> None:
        self._model, self._journal, self._answers = model, journal, dict[str, str]()
        self.bar = counter("Asking the teacher", None, " answers")
        for line in journal.read_bytes().splitlines() if journal.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # a line that a crash cut short
                entry = json.loads(line)
                self._answers[entry["key"]] = entry["answer"]

    def _ask(self, task: Sequence[str], question: str, heat: float, **limits: Any) -> str:
        identity = json.dumps([getattr(self._model, "name", None), task, question, limits])
        if (key := hashlib.sha256(identity.encode()).hexdigest()[:16]) not in self._answers:
            turns = [Message("assistant" if i % 2 else "user", text) for i, text in enumerate([*task[1:], question])]
            sampling = {"temperature": heat, "seed": int(key[:7], 16)}
            request = Request((Message("system", task[0]), *turns), sampling=sampling, **limits)
            reply = wait(whole_reply(self._model, request))
            self._answers[key] = reply.text.rpartition("\n")[0] if reply.cut else reply.text
            with explain_disk_errors(self._journal.parent):
                self._journal.parent.mkdir(parents=True, exist_ok=True)
                with self._journal.open("a", encoding="utf-8") as file:
                    file.write("\n" + json.dumps({"key": key, "question": question, "answer": self._answers[key]}))
        self.bar.update()
        return self._answers[key]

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
