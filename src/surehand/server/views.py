"""Runs, events and files as a client sees them: with addresses in place of the server's paths."""

import os
import re
from collections.abc import Iterable
from typing import Any

from ..core.citations import retrieved
from ..core.events import Event, Said, Usage, for_showing
from ..core.messages import Message
from ..core.run_state import INTERRUPTED_CALL, RunState
from ..store import Summary
from ..support.files import home
from ..support.folders import data_folder
from ..support.media_files import folder

DAMAGED = "This run is damaged, or follows one that is. Restore the store from a copy, or start a new conversation."
_ATTACHED = re.compile(r"\n\[(?:file|image|audio): (?:file|image|audio)_\d+, ")


def without_paths(text: str) -> str:
    """An error often quotes the file that it is about."""
    for place in (folder() / "uploads", folder(), data_folder(), home()):
        text = text.replace(f"{place.absolute()}{os.sep}", "")
    return text


def question_of(text: str) -> str:
    """Without the lines that tell the model of attachments."""
    return _ATTACHED.split(text, maxsplit=1)[0]


def _files(run_id: str, records: list[dict[str, str]]) -> list[dict[str, str]]:
    return [
        {name: record[name] for name in ("kind", "handle", "name")}
        | {"url": f"/api/runs/{run_id}/files/{record['handle']}"}
        for record in records
    ]


def numbered(events: Iterable[Event], start: int = 0) -> list[dict[str, Any]]:
    return [for_showing(event).to_dict() | {"position": at} for at, event in enumerate(events, start)]


def event_view(run_id: str, data: dict[str, Any]) -> dict[str, Any]:
    """`data` comes from `numbered`, and is changed in place."""
    match data["type"]:
        case "said":
            message = data["message"]
            if message["role"] == "user" and message["files"]:
                message["text"] = question_of(message["text"])
            message["files"] = _files(run_id, message["files"])
        case "call_finished":
            data["files"] = _files(run_id, data["files"])
            if data["call"]["error"]:
                data["call"]["error"] = without_paths(data["call"]["error"])
                data["text"] = without_paths(data["text"])
        case "nested":
            event_view(run_id, data["event"])
        case "ended" if data["status"] == "failed":
            data["reason"] = without_paths(data["reason"])
    return data


def run_view(run: RunState, summary: Summary, running: bool) -> dict[str, Any]:
    view: dict[str, Any] = run.to_dict() | _status(run, running)
    for call in view["calls"]:
        is_under_way = view["status"] == "running" and call["error"] == INTERRUPTED_CALL
        if is_under_way:
            call["error"] = None
        elif call["error"]:
            call["error"] = without_paths(call["error"])
    first = run.events[0]
    question = first.message if isinstance(first, Said) else Message("user")
    return view | {
        **_place(summary),
        "replaces": run.setup.get("replaces"),
        "question": question_of(question.text) if question.files else question.text,
        "attachments": _files(run.id, [file.record() for file in question.files]),
        "files": _files(run.id, view["files"]),
        "choice": run.setup.get("choice"),
        "has_passages": bool(retrieved(run)),
    }


def _status(run: RunState, running: bool) -> dict[str, str]:
    if run.status == "failed":
        return {"status": run.status, "reason": without_paths(run.reason)}
    if run.has_ended:
        return {"status": run.status, "reason": run.reason}
    if running:
        return {"status": "running", "reason": ""}
    return {"status": "interrupted", "reason": "The run was cut off. Resume it to carry on."}


def _place(summary: Summary) -> dict[str, Any]:
    return {name: getattr(summary, name) for name in ("id", "conversation", "parent", "created", "mark")}


def damaged_view(summary: Summary) -> dict[str, Any]:
    """A run whose log cannot be read, in the shape of any other."""
    return {
        **_place(summary),
        **{name: [] for name in ("calls", "pending", "attachments", "files", "events")},
        **dict.fromkeys(("outcome", "choice", "replaces")),
        "status": "damaged",
        "reason": DAMAGED,
        "question": question_of(summary.question),
        "answer": "",
        "usage": vars(Usage()),
        "needs_result": False,
        "has_passages": False,
    }
