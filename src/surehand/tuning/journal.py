"""A model's answers, each kept at once, so that a stopped run never asks twice."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..support.files import explain_disk_errors


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._answers: dict[str, str] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # a line that a crash cut short
                entry = json.loads(line)
                self._answers[entry["key"]] = entry["answer"]

    def answer(self, identity: str, question: str, ask: Callable[[int], str]) -> str:
        """`identity` holds all that the answer depends on, and `ask` gets a seed that follows from it."""
        key = hashlib.sha256(identity.encode()).hexdigest()[:16]
        if key not in self._answers:
            self._answers[key] = ask(int(key[:7], 16))
            with explain_disk_errors(self._path.parent):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("a", encoding="utf-8") as file:
                    file.write("\n" + json.dumps({"key": key, "question": question, "answer": self._answers[key]}))
        return self._answers[key]
