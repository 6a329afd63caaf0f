"""The routes that show a run's inside. They are for the operator: whoever uses the server without a token."""

from dataclasses import asdict

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse

from ..agent.explanation import explain
from ..agent.opening import equip
from ..core.events import for_showing
from ..core.run_state import RunState
from ..core.values import jsonable
from ..evals.recording import case_of
from .deps import deps_of
from .service import Service


def is_operator(request: Request, service: Service) -> bool:
    """Not where the agent has `on_answer`, since no route may show words that it has not seen."""
    agent = service.choices.agent
    has_filters = any(member.on_answer for member in agent.team())
    return not request.state.owner and not has_filters


def router(service: Service) -> APIRouter:
    routes = APIRouter(prefix="/api/runs", tags=["runs"])

    async def load(request: Request, id: str) -> RunState:
        run = await service.load(request, id)
        holds_unfiltered_words = any(for_showing(event) != event for event in run.events)  # of an agent that it called
        if holds_unfiltered_words or not is_operator(request, service):
            raise HTTPException(403, f"Only the operator sees this, with `surehand runs show {id} --verbose`.")
        return run

    @routes.get("/{id}/steps")
    async def explain_run(request: Request, id: str) -> JSONResponse:
        """Each step's prompt, and what followed from it. Only for the operator."""
        run = await load(request, id)
        agent = service.agent_of(request, run) if "choice" in run.setup else None
        if agent:
            equip(agent, run, deps=await deps_of(request))
        return JSONResponse(jsonable(list(map(asdict, await explain(agent, run)))))

    @routes.get("/{id}/case")
    async def case_of_run(request: Request, id: str) -> JSONResponse:
        """The run as a case for `surehand eval`. Only for the operator."""
        saved_as = {"Content-Disposition": 'attachment; filename="cases.jsonl"'}
        return JSONResponse(case_of(await load(request, id)), headers=saved_as)

    return routes
