"""What the application makes from a request, for the tools and instructions that serve it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import Request

from ..support.threads import in_thread, resolved

MakeDeps = Callable[[Request], Any]


async def deps_of(request: Request) -> Any:
    make: MakeDeps | None = request.app.state.make_deps
    if make is None:
        return None
    return await resolved(await in_thread(partial(make, request)))
