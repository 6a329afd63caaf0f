"""Only the operator sees a run's prompts."""

import pytest
from serving import serving

from surehand import Agent
from surehand.models import ScriptedModel
from surehand.server import create_app
from surehand.store import Store
from surehand.store.tokens import Tokens


@pytest.mark.parametrize(
    ("has_token", "on_answer", "status"), [(False, (), 200), (True, (), 403), (False, str.upper, 403)]
)
def test_steps_and_cases_are_for_the_operator_alone(tmp_path, has_token, on_answer, status):
    store = Store(tmp_path / "runs.db")
    with serving(create_app(Agent(ScriptedModel(["Hello."]), on_answer=on_answer), store=store)) as client:
        if has_token:
            client.headers["Authorization"] = f"Bearer {Tokens(store).create('guest')}"
        id = client.ask("Hi")["id"]
        assert [client.get(f"/api/runs/{id}/{part}").status_code for part in ("steps", "case")] == [status] * 2
        assert client.get("/api/config").json()["operator"] is (status == 200)
