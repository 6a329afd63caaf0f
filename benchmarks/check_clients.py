"""Have the official `openai` client and the OpenAI Agents SDK finish a two-step task on a running gateway.

    pip install openai-agents
    python benchmarks/check_clients.py http://127.0.0.1:9000

Surehand itself need not be installed beside them. If the server needs a token, put it in SUREHAND_TOKEN.
The exit status is 0 if every client made both calls and gave the answer.
"""

import argparse
import asyncio
import functools
import json
import os
import time

import agents
import openai

INSTRUCTIONS = "You help the customers of a bookshop. Use the tools."
QUESTION = "Which city is the parcel of the customer Mei Lin in now?"
PARCEL = "PX-4172"
CITY = "Rotterdam"
MAX_STEPS = 6
calls = []  # of the check that is running


def find_parcel(customer: str) -> str:
    """Find the tracking number of a customer's parcel."""
    calls.append(("find_parcel", customer))
    return f"The tracking number is {PARCEL}."


def track_parcel(tracking_number: str) -> str:
    """Tell where the parcel with this tracking number is."""
    calls.append(("track_parcel", tracking_number))
    return f"It is in {CITY}." if tracking_number == PARCEL else "Error: There is no such tracking number."


FUNCTIONS = {function.__name__: function for function in (find_parcel, track_parcel)}
TOOLS = [agents.function_tool(function) for function in FUNCTIONS.values()]
SCHEMAS = [
    {"name": tool.name, "description": tool.description, "parameters": tool.params_json_schema, "strict": True}
    for tool in TOOLS
]


def run_call(call):
    return FUNCTIONS[call.name](**json.loads(call.arguments))


async def chat_completions(client, model, stream):
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": QUESTION}]
    tools = [{"type": "function", "function": schema} for schema in SCHEMAS]
    for _ in range(MAX_STEPS):
        if stream:
            async with client.chat.completions.stream(model=model, messages=messages, tools=tools) as events:
                completion = await events.get_final_completion()
        else:
            completion = await client.chat.completions.create(model=model, messages=messages, tools=tools)
        message = completion.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": run_call(call.function)})
    return ""


async def responses(client, model, stream):
    items = [{"role": "user", "content": QUESTION}]
    tools = [{"type": "function", **schema} for schema in SCHEMAS]
    request = {"model": model, "instructions": INSTRUCTIONS, "tools": tools}
    for _ in range(MAX_STEPS):
        if stream:
            async with client.responses.stream(input=items, **request) as events:
                response = await events.get_final_response()
        else:
            response = await client.responses.create(input=items, **request)
        made = [item for item in response.output if item.type == "function_call"]
        if not made:
            return response.output_text
        items += response.output
        for call in made:
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": run_call(call)})
    return ""


async def agents_sdk(model, stream):
    """With no `model`, the SDK sends the name and the settings of its own default."""
    agent = agents.Agent(name="Bookshop", instructions=INSTRUCTIONS, tools=TOOLS, model=model)
    if not stream:
        result = await agents.Runner.run(agent, QUESTION, max_turns=MAX_STEPS)
        return result.final_output
    result = agents.Runner.run_streamed(agent, QUESTION, max_turns=MAX_STEPS)
    async for _ in result.stream_events():
        pass
    return result.final_output


async def check(label, solve):
    calls.clear()
    started = time.monotonic()
    try:
        answer = await solve()
    except (openai.OpenAIError, agents.AgentsException) as error:
        print(f"FAILED  {label}: {type(error).__name__}: {error}")
        return False
    passed = ("track_parcel", PARCEL) in calls and CITY in answer
    print(f"{'passed' if passed else 'FAILED'}  {label}, {time.monotonic() - started:.1f} s: {calls} {answer!r}")
    return passed


async def check_all(model):
    async with openai.AsyncOpenAI() as client:
        solvers = {
            "openai, chat completions": functools.partial(chat_completions, client, model or "any"),
            "openai, responses": functools.partial(responses, client, model or "any"),
            "Agents SDK": functools.partial(agents_sdk, model),
        }
        results = []
        for name, solve in solvers.items():
            results.append(await check(name, functools.partial(solve, stream=False)))
            results.append(await check(f"{name}, streamed", functools.partial(solve, stream=True)))
    return all(results)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url", help="the server's address, with or without /v1")
    parser.add_argument("--model", help="a name from /v1/models (default: the first)")
    args = parser.parse_args()
    agents.set_tracing_disabled(True)  # or it would send each run to OpenAI
    os.environ["OPENAI_BASE_URL"] = f"{args.url.rstrip('/').removesuffix('/v1')}/v1"
    os.environ["OPENAI_API_KEY"] = os.environ.get("SUREHAND_TOKEN") or "none"
    print(f"openai {openai.__version__}, openai-agents {agents.__version__}")
    raise SystemExit(0 if asyncio.run(check_all(args.model)) else 1)


if __name__ == "__main__":
    main()
