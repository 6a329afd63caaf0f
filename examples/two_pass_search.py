"""A strategy of your own: one pass to search, and one to answer from the results. Needs the extra `web`."""

import sys
from dataclasses import replace

from surehand import Agent, load_tool
from surehand.models import Request
from surehand.strategies import Action, Generate, functions


def two_pass(request: Request) -> Action:
    roles = [message.role for message in request.messages if message.role != "note"]
    if roles[-1] == "user":
        return Generate(replace(request, must_call=True))
    return functions(replace(request, allowed=frozenset()))  # no tool may be called now


agent = Agent(tools=[load_tool("web_search", results=3)], strategy=two_pass)
run = agent.run(" ".join(sys.argv[1:]) or "Who designed the Sydney Opera House?")

print(run.answer or run.reason)
for call in run.calls:
    print(call.error or "\n".join(f"Source: {hit['url']}" for hit in call.result))
