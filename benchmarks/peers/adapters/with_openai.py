"""The bare loop: ask, run the calls, repeat."""

import json

import openai
import wire

client = openai.OpenAI(base_url=wire.URL, api_key="none")


def begin(tools, instructions):
    messages = [{"role": "system", "content": instructions}] if instructions else []

    def ask(question):
        messages.append({"role": "user", "content": question})
        for _ in range(wire.STEPS):
            reply = client.chat.completions.create(model="local", messages=messages, tools=tools, **wire.SAMPLING)
            message = reply.choices[0].message
            messages.append(message.model_dump(exclude_none=True))
            if not message.tool_calls:
                return message.content or ""
            for call in message.tool_calls:
                try:
                    text = wire.call(call.function.name, json.loads(call.function.arguments or "{}"))
                except (wire.ToolFailed, ValueError) as error:
                    text = f"Error: {error}"
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
        return ""

    return ask


wire.serve(begin)
