"""A request that carries an `Idempotency-Key` starts one run, however often it is sent."""

import hashlib
import json
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Header, HTTPException, Request

from ..core.run_state import RunState

KeyHeader = Annotated[
    str | None,
    Header(alias="Idempotency-Key", description="Any unique text. A repeat of the request gets the first one's run."),
]


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Key:
    name: str  # a digest, so that a key of any length fits the store's index
    request: str  # a digest of what was asked

    def stamp(self, run: RunState) -> None:
        run.request_key = self.name
        run.setup["request"] = self.request

    def check(self, first: RunState) -> None:
        if first.setup.get("request") != self.request:
            message = "This Idempotency-Key came with another request before. Give each new request a new key."
            raise HTTPException(422, {"message": message, "code": "idempotency_key_reused", "run": first.id})


def key_of(request: Request, header: str | None, body: Any = None) -> Key | None:
    if not header:
        return None
    return Key(_digest(header), _digest([request.url.path, body]))


def has_key(run: RunState) -> bool:
    return "request" in run.setup
