"""An application's `deps`, made from each request."""

import pytest
from fastapi.testclient import TestClient

from surehand import Agent, Call, Context, tool
from surehand.models import ScriptedModel
from surehand.server import create_app


@tool(effects="write", approval=lambda amount: amount > 100)
def pay(amount: int, context: Context[str]) -> str:
    """Pay."""
    return f"Paid from {context.deps}."


def blocking(request):
    return request.headers["x-account"]


async def awaited(request):
    return blocking(request)


@pytest.fixture(params=[blocking, awaited])
def served(request, tmp_path):
    model = ScriptedModel([Call("pay", {"amount": 200}), "Paid."])
    agent = Agent(model, tools=[pay], instructions=lambda context: f"The account is {context.deps}.")
    app = create_app(agent, store=tmp_path / "runs.db", deps=request.param)
    with TestClient(app, base_url="http://localhost", client=("127.0.0.1", 1), headers={"x-account": "gold"}) as client:
        yield client, model


def test_deps_reach_the_instructions_and_a_call_that_is_approved_later(served):
    client, model = served
    id = client.post("/api/runs", json={"question": "Pay 200."}).json()["id"]
    client.get(f"/api/runs/{id}/events")
    [pending] = client.get(f"/api/runs/{id}").json()["pending"]
    client.post(f"/api/runs/{id}/decision", json={"call_id": pending["id"], "approve": True}).raise_for_status()
    client.get(f"/api/runs/{id}/events")
    assert client.get(f"/api/runs/{id}").json()["calls"][0]["result"] == "Paid from gold."
    assert {request.messages[0].text for request in model.requests} == {"The account is gold."}


def test_a_direct_call_gets_deps_and_needs_approval_by_its_arguments(served):
    client, _ = served
    assert client.post("/api/tools/pay", json={"arguments": {"amount": 5}}).json()["result"] == "Paid from gold."
    assert client.post("/api/tools/pay", json={"arguments": {"amount": 500}}).status_code == 409
    assert client.post("/api/tools/pay", json={"arguments": {"amount": 500}, "approve": True}).status_code == 200


def test_a_client_of_the_hub_is_told_that_the_tool_may_need_approval(served):
    assert served[0].get("/api/tools").json()[0]["approval"] is True
