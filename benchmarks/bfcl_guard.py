"""Replay the ground truths of BFCL's multi-turn cases through the agent, and print each call that the guard stops.

A refused call is made once more, as a model that is sure of it would.
"""

import ast

from surehand import Agent, Call
from surehand.core.messages import current_turn
from surehand.evals.bfcl import multi
from surehand.evals.bfcl.cases import read_cases
from surehand.evals.bfcl.package import SETS
from surehand.events import CallFinished
from surehand.models import ScriptedModel


def parse(source, tools):
    node = ast.parse(source, mode="eval").body
    names = list(tools[node.func.id].parameters["properties"])
    arguments = dict(zip(names, map(ast.literal_eval, node.args), strict=False))
    return Call(node.func.id, arguments | {keyword.arg: ast.literal_eval(keyword.value) for keyword in node.keywords})


def replaying(calls):
    def reply(request):
        last = request.messages[-1]
        failed = last.calls[0] if last.role == "tool" and last.calls[0].error else None
        is_first_refusal = (
            failed
            and sum(str(m.calls[0]) == str(failed) for m in current_turn(request.messages) if m.role == "tool") == 1
        )
        if is_first_refusal:
            return Call(failed.name, failed.arguments)
        return calls.pop(0) if calls else "Done."

    return ScriptedModel(reply, context=10**6)


def stopped_calls(case):
    with multi._world() as world:
        tools, run = multi._tools(case, world, [[]]), None
        named = {tool.name: tool for tool in tools}
        for messages, truth in zip(case.entry["question"], case.truth, strict=True):
            model = replaying([parse(source, named) for source in truth])
            agent = Agent(model, tools=tools, max_steps=multi.MAX_STEPS)
            run = agent.run("\n\n".join(message["content"] for message in messages), after=run)
            made = list(map(str, run.calls))
            refused = (event.call for event in run.events if isinstance(event, CallFinished) and event.call.error)
            yield from ((call, str(call) in made) for call in refused)


def main():
    cases = [case for name in SETS["multi-turn"] for case in read_cases(name)]
    multi.require_apis(cases)
    at_once = in_the_end = 0
    for case in cases:
        stopped = list(stopped_calls(case))
        at_once += not stopped
        in_the_end += all(ran for _, ran in stopped)
        for call, ran in stopped:
            print(f"{case.id}: {call}: {call.error}{' It ran at the second try.' * ran}")
    print(f"Of {len(cases)} ground truths, {at_once} get through at once, and {in_the_end} with second tries.")


if __name__ == "__main__":
    main()
