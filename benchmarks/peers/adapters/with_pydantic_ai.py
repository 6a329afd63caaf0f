"""pydantic-ai's `Agent`, with tools made from their schemas."""

import wire
from pydantic_ai import Agent, Tool
from pydantic_ai.exceptions import UsageLimitExceeded
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.usage import UsageLimits

model = OpenAIChatModel("local", provider=OpenAIProvider(base_url=wire.URL, api_key="none"))


def make_tool(name, description, parameters):
    def run(**arguments):
        try:
            return wire.call(name, arguments)
        except wire.ToolFailed as error:
            return f"Error: {error}"

    return Tool.from_schema(run, name, description, parameters, sequential=True)


def begin(tools, instructions):
    tools = [make_tool(**tool["function"]) for tool in tools]
    agent, messages = Agent(model, tools=tools, instructions=instructions or None, model_settings=wire.SAMPLING), []

    def ask(question):
        try:
            result = agent.run_sync(
                question, message_history=messages, usage_limits=UsageLimits(request_limit=wire.STEPS)
            )
        except UsageLimitExceeded:
            return ""
        messages[:] = result.all_messages()
        return result.output

    return ask


wire.serve(begin)
