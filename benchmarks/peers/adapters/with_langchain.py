"""LangChain's `create_agent`, with its middleware for tool errors and for a step limit."""

import wire
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ToolErrorMiddleware
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI

model = ChatOpenAI(model="local", base_url=wire.URL, api_key="none", use_responses_api=False, **wire.SAMPLING)


def make_tool(name, description, parameters):
    def run(**arguments):
        return wire.call(name, arguments)

    return StructuredTool(name=name, description=description, args_schema=parameters, func=run)


def begin(tools, instructions):
    agent = create_agent(
        model,
        [make_tool(**tool["function"]) for tool in tools],
        system_prompt=instructions or None,
        middleware=[
            ToolErrorMiddleware(lambda error, request: f"Error: {error}"),
            ModelCallLimitMiddleware(run_limit=wire.STEPS),
        ],
    )
    messages = []

    def ask(question):
        messages[:] = agent.invoke({"messages": [*messages, ("user", question)]})["messages"]
        last = messages[-1]
        return last.text if last.response_metadata else ""  # the step limit's notice is no answer

    return ask


wire.serve(begin)
