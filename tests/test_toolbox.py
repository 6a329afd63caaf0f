from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from surehand import ToolError, load_tool, load_tools, tool_names

calculator = load_tool("calculator")


def test_every_name_loads():
    assert [tool.name for tool in load_tools(tool_names())] == [
        "calculator",
        "current_time",
        "phone_location",
        "weather",
    ]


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


PLACES = {
    "Paris": [
        {"name": "Paris", "country": "France", "population": 2_000_000, "latitude": 48, "longitude": 2},
        {
            "name": "Paris",
            "country": "United States",
            "admin1": "Texas",
            "population": 25_000,
            "latitude": 33,
            "longitude": -95,
        },
    ],
    "北京": [{"name": "北京", "latitude": 30, "longitude": 108}],
    "北京市": [{"name": "北京市", "population": 18_000_000, "latitude": 39, "longitude": 116}],
}


def open_meteo(request):
    query = {key: values[0] for key, values in parse_qs(urlsplit(request.path).query).items()}
    if "name" in query:
        return 200, {"results": PLACES[query["name"]]} if query["name"] in PLACES else {}
    now = {
        "temperature_2m": int(query["latitude"]),
        "weather_code": 61,
        "relative_humidity_2m": 80,
        "wind_speed_10m": 9,
    }
    daily = {
        "time": ["2031-05-04"],
        "weather_code": [0],
        "temperature_2m_min": [1],
        "temperature_2m_max": [7],
    }
    return 200, {"current": now, "daily": daily}


def weather_at(server):
    return load_tool("weather", geocoding_url=server.url, forecast_url=server.url)


@pytest.mark.parametrize(("city", "latitude"), [("Paris", 48), ("Paris, Texas", 33), ("北京", 39), ("北京市", 39)])
def test_weather_finds_the_place_that_is_meant(serve, city, latitude):
    report = weather_at(serve(open_meteo))(city, days=1)
    assert (report["celsius"], report["sky"]) == (latitude, "light rain")
    assert report["2031-05-04"] == {"sky": "clear", "min_celsius": 1, "max_celsius": 7}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((200, {}), "No place"),
        ((429, b""), "limit"),
        ((200, b"<html>"), "unavailable"),
        ((200, {"results": [{}]}), "incomplete"),
    ],
)
def test_weather_errors(serve, reply, words):
    with pytest.raises(ToolError, match=words):
        weather_at(serve(lambda request: reply))("Paris")
