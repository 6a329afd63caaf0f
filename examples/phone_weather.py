"""From a mobile number to its place to the weather there, in the web chat. Needs the extra `serve`."""

import re

import uvicorn

from surehand import Agent, load_tool
from surehand.server import create_app


def check_numbers(question: str) -> None:
    """Refuse a mistyped number before the model sees it."""
    for number in re.findall(r"\d{7,}", question):
        if not re.fullmatch(r"(86)?1[3-9]\d{9}", number):
            raise ValueError(f"{number} is not a Chinese mobile number, which has 11 digits and starts with 13 to 19.")


def mask_numbers(answer: str) -> str:
    return re.sub(r"(1[3-9]\d)\d{4}(\d{4})(?!\d)", r"\1xxxx\2", answer)


agent = Agent(tools=["phone_location", load_tool("weather")], on_question=check_numbers, on_answer=mask_numbers)

print("Open http://127.0.0.1:9000 and ask: What is the weather in the city where 13812345678 is registered?")
uvicorn.run(create_app(agent), port=9000, log_level="warning")
