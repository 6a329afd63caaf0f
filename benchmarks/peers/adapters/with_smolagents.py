"""smolagents' `ToolCallingAgent`. Its default, `tool_choice="required"`, makes small models ramble."""

import wire
from smolagents import LogLevel, OpenAIModel, Tool, ToolCallingAgent

model = OpenAIModel("local", api_base=wire.URL, api_key="none", tool_choice="auto", **wire.SAMPLING)


class Remote(Tool):
    output_type = "string"
    skip_forward_signature_validation = True

    def __init__(self, name, description, parameters):
        super().__init__()
        self.name, self.description, self.inputs = name, description, {}
        for key, schema in parameters["properties"].items():
            optional = {} if key in parameters.get("required", []) else {"nullable": True}
            self.inputs[key] = {"type": "any", "description": ""} | schema | optional

    def forward(self, *values, **arguments):
        return wire.call(self.name, dict(zip(self.inputs, values, strict=False)) | arguments)


def begin(tools, instructions):
    agent = ToolCallingAgent(
        [Remote(**tool["function"]) for tool in tools],
        model,
        instructions=instructions or None,
        max_steps=wire.STEPS,
        verbosity_level=LogLevel.OFF,
    )
    return lambda question: str(agent.run(question, reset=False))


wire.serve(begin)
