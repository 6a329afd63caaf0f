from datetime import UTC, datetime

import pytest

from surehand import Agent, ToolError, load_tool, load_tools, tool_names
from surehand.models import ScriptedModel

calculator = load_tool("calculator")


def test_every_name_loads():
    assert [tool.name for tool in load_tools(tool_names())] == tool_names()


def test_aliases_load_and_two_of_one_tool_can_be_offered():
    names = """python_repl requests requests_get requests_post requests_patch requests_put requests_delete terminal
    sleep wolfram-alpha google-search google-search-results-json searx-search searx-search-results-json bing-search
    metaphor-search ddg-search google-serper google-serper-results-json serpapi twilio wikipedia arxiv pupmed
    human awslambda sceneXplain graphql openweathermap-api dataforseo-api-search dataforseo-api-search-json news-api
    tmdb-api podcast-api pal-math pal-colored-objects llm-math open-meteo-api""".split()  # noqa: SIM905
    assert len({tool.name for tool in load_tools(names) if tool.function}) == len(names)
    assert [tool.name for tool in load_tools(["serpapi", "pupmed"])] == ["web_search", "pubmed"]


def test_aliases_of_one_tool_stay_apart_in_nested_lists():
    agent = Agent(ScriptedModel([]), tools=["serpapi", ["calculator", ("brave-search",)]])
    assert [tool.name for tool in agent.tools] == ["serpapi", "calculator", "brave-search"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [("0.1 + 0.2", 0.3), ("2^10", 1024), ("1,083 - 83", 1000), ("（３＋４）×２", 14), ("15% * 80", 12), ("7 % 4", 3),
     ("round(2.675, 2)", 2.68), ("max(1,200)", 200), ("sqrt(16) + 3²", 13), ("2 ** 70", 2**70), ("factorial(5)", 120)],
)  # fmt: skip
def test_calculator(expression, value):
    assert calculator(expression) == value


@pytest.mark.parametrize(
    "expression",
    [
        "9**9**9",
        "factorial(10**6)",
        "1/0",
        "__import__('os')",
        "().__class__",
        "'a' * 9",
        "1+" * 400,
        "(-1)**0.5",
        "5 m",
        "1e999",
        "(" * 240 + ")" * 240,
    ],
)
def test_calculator_refuses(expression):
    with pytest.raises(ToolError):
        calculator(expression)


def test_current_time():
    clock, before = load_tool("current_time"), f"{datetime.now(UTC):%H:%M}"
    assert clock("UTC")["time"] in (before, f"{datetime.now(UTC):%H:%M}")
    assert clock("new york")["timezone"] == "America/New_York"
    with pytest.raises(ToolError, match="Europe/Paris"):
        clock("../etc/passwd")


def test_phone_location():
    assert load_tool("phone_location")("+44 20 7946 0018")["location"] == "London"
    assert "北京" in load_tool("phone_location", language="zh")("139 1000 1234")["location"]
    with pytest.raises(ToolError, match="not a valid"):
        load_tool("phone_location")("123")
