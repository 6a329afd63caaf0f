from urllib.parse import parse_qs, urlsplit

import pytest

from surehand import ToolError, load_tool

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
        ((429, b"", {"Retry-After": 3600}), "limit"),
        ((200, b"<html>"), "unavailable"),
        ((200, {"results": [{}]}), "incomplete"),
    ],
)
def test_weather_errors(serve, reply, words):
    with pytest.raises(ToolError, match=words):
        weather_at(serve(lambda request: reply))("Paris")
