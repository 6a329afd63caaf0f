"""What the tests of the gateway share."""

from contextlib import contextmanager

import openai
from serving import serving

from surehand import Agent
from surehand.models import Model, ScriptedModel
from surehand.server import create_app


@contextmanager
def gateway(model, **options):
    """The official client, against a real server."""
    model = model if isinstance(model, Model) else ScriptedModel(model)
    with serving(create_app(Agent(model, **options))) as client:
        yield openai.OpenAI(base_url=f"{client.url}/v1", api_key="none", max_retries=0), model


def function(name):
    parameters = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    return {"name": name, "description": f"Get the {name} of a city.", "parameters": parameters}
