"""Qwen-Agent's `FnCallAgent`. It writes and parses calls itself, or with `raw` leaves that to the server."""

import sys

import wire
from qwen_agent.agents import FnCallAgent, fncall_agent
from qwen_agent.tools.base import BaseTool
from qwen_agent.utils.utils import json_loads

fncall_agent.MAX_LLM_CALL_PER_RUN = wire.STEPS
LLM = {
    "model": "local",
    "model_type": "oai",
    "model_server": wire.URL,
    "api_key": "none",
    "generate_cfg": wire.SAMPLING | {"use_raw_api": "raw" in sys.argv},
}


class Remote(BaseTool):
    def __init__(self, name, description, parameters):
        self.name, self.description = name, description
        super().__init__()
        self.parameters = parameters  # set last: the constructor refuses a schema without `required`

    def call(self, params, **_):
        try:
            return wire.call(self.name, json_loads(params or "{}") if isinstance(params, str) else params)
        except (wire.ToolFailed, ValueError) as error:  # if raised, the model would have to read a traceback
            return f"Error: {error}"


def begin(tools, instructions):
    agent = FnCallAgent([Remote(**tool["function"]) for tool in tools], LLM, system_message=instructions)
    messages = []

    def ask(question):
        messages.append({"role": "user", "content": question})
        *_, replies = agent.run(messages)
        messages.extend(replies)
        return messages[-1]["content"] if messages[-1]["role"] == "assistant" else ""

    return ask


wire.serve(begin)
