"""Every error leaves the server in OpenAI's shape."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ..core.values import jsonable
from ..store.damage import UNREADABLE
from ..store.database import Conflict, Duplicate
from ..support.errors import ModelError, StaleDecision, StoreError, SurehandError
from .choices import Forbidden, NotOffered
from .views import DAMAGED, without_paths

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_CODES = {401: "invalid_api_key", 413: "request_too_large", 429: "rate_limit_exceeded"}


def error_response(status: int, detail: Any, headers: Mapping[str, str] | None = None) -> JSONResponse:
    """`detail` is the message, or some of the error's fields."""
    error = {
        "message": "",
        "type": _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error"),
        "param": None,
        "code": _CODES.get(status) or HTTPStatus(status).name.lower(),
    } | (detail if isinstance(detail, dict) else {"message": detail})
    return JSONResponse({"error": jsonable(error)}, status, headers)


def _explain_invalid(error: RequestValidationError) -> JSONResponse:
    advice = "/docs shows what each route takes."
    problems = error.errors()[:5]
    if problems[0]["type"] == "json_invalid":
        return error_response(400, f"The body is not valid JSON. {advice}")
    names = [".".join(map(str, problem["loc"][1:]))[:100] for problem in problems]
    said = "; ".join(f"{name or 'body'}: {problem['msg']}" for name, problem in zip(names, problems, strict=True))
    return error_response(400, {"message": f"{said}. {advice}", "param": names[0] or None})


def explain(error: Exception) -> JSONResponse:
    match error:
        case HTTPException():
            return error_response(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return _explain_invalid(error)
        case Duplicate():  # its message is the database's
            return error_response(409, "This was changed or deleted elsewhere. Load it again.")
        case StaleDecision():
            return error_response(409, {"message": str(error), "code": "stale_decision"})
        case Conflict():
            return error_response(409, str(error))
        case StoreError():
            logging.getLogger("surehand.server").error("%s", error)
            if isinstance(error.__cause__, UNREADABLE):
                return error_response(500, {"message": DAMAGED, "code": "run_damaged"})
            return error_response(503, "The server cannot use its store. Its log names the cause.")
        case ModelError():
            return error_response(502, without_paths(str(error)))
        case Forbidden():
            return error_response(403, {"message": without_paths(str(error)), "code": "tool_forbidden"})
        case NotOffered():
            return error_response(400, {"message": without_paths(str(error)), "code": "not_offered"})
        case SurehandError():
            return error_response(400, without_paths(str(error)))
    return error_response(500, "The server failed. Its log names the cause.")


def handle_errors(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> JSONResponse:
        return explain(error)

    for kind in (HTTPException, RequestValidationError, SurehandError, Exception):
        app.add_exception_handler(kind, handle)
