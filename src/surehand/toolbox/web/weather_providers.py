"""The weather providers that need a key. Each finds the place first, and reports in the same shape."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from statistics import mode
from typing import Any

from ...support.errors import ToolError
from ...support.words import is_chinese
from .service import Service, Session
from .text import filled

Report = dict[str, Any]


def no_place(place: str) -> ToolError:
    return ToolError(f"No place named {place!r} was found. Try the city's name alone, or in English.")


def _now(names: list[str | None], celsius: float, sky: str, humidity: float, metres_a_second: float | None) -> Report:
    return filled(
        place=", ".join(dict.fromkeys(filter(None, names))),
        celsius=round(celsius, 1),
        sky=sky,
        humidity_percent=round(humidity),
        wind_kmh=None if metres_a_second is None else round(metres_a_second * 3.6, 1),
    )


def _day(sky: str, low: float, high: float) -> Report:
    return {"sky": sky, "min_celsius": round(low, 1), "max_celsius": round(high, 1)}


def _qweather_status(status: int, data: Any) -> int | None:
    if "error" not in data:  # older replies are always 200, with the status in the body
        return {"204": 200, "404": 200}.get(data["code"]) or int(data["code"])
    return {"no such location": 200, "invalid host": 421, "no credit": 402}.get(data["error"]["title"].lower())


QWEATHER = Service(
    "QWeather",
    "",
    ("QWEATHER_API_KEY|WEATHER_API_KEY",),
    url_variables="QWEATHER_API_HOST",
    headers={"X-QW-Api-Key": "{key}"},
    status=_qweather_status,
    advice={421: "QWeather refused the host. Tell the user to set QWEATHER_API_HOST to the one in its console."},
)


def _qweather(api: Session, city: str, days: int) -> Report:
    name, *regions = [part.strip() for part in re.split("[,，]", city)]
    language = "zh" if is_chinese(city) else "en"
    found = api.get("/geo/v2/city/lookup", location=name, lang=language).get("location")
    if not found:
        raise no_place(city)

    def fit(place: Report) -> int:
        around = f"{place.get('adm2')} {place.get('adm1')} {place.get('country')}".lower()
        return sum(region.lower() in around for region in regions)

    place = max(found, key=fit)
    point = f"{float(place['lat']):.2f}/{float(place['lon']):.2f}"
    now = api.get(f"/weather/v1/current/{point}", lang=language)
    names, wind = [place["name"], place.get("adm1"), place.get("country")], now["wind"]["speed"]["value"]
    report = _now(names, now["temperature"]["value"], now["condition"]["text"], now["humidity"] * 100, wind)
    if days:
        for day in api.get(f"/weather/v1/daily/{point}", days=days + 1, localTime=True, lang=language)["days"]:
            low, high = day["temperatureMin"]["value"], day["temperatureMax"]["value"]
            report[day["daytime"]["forecastStartTime"][:10]] = _day(day["daytime"]["condition"]["text"], low, high)
    return report


OPENWEATHERMAP = Service(
    "OpenWeatherMap", "https://api.openweathermap.org", ("OPENWEATHERMAP_API_KEY",), key_parameter="appid"
)


def _openweathermap(api: Session, city: str, days: int) -> Report:
    if not (found := api.get("/geo/1.0/direct", q=city.replace("，", ","), limit=1)):
        raise no_place(city)
    place = found[0]
    query = {"lat": place["lat"], "lon": place["lon"], "units": "metric", "lang": "zh_cn" if is_chinese(city) else "en"}
    now = api.get("/data/2.5/weather", **query)
    names, sky = [place["name"], place.get("state"), place.get("country")], now["weather"][0]["description"]
    report = _now(names, now["main"]["temp"], sky, now["main"]["humidity"], now["wind"]["speed"])
    if days:  # the free forecast has a row for every three hours
        data = api.get("/data/2.5/forecast", **query)

        def date(row: Report, days_on: int = 0) -> str:
            return f"{datetime.fromtimestamp(row['dt'] + data['city']['timezone'] + days_on * 86400, UTC):%Y-%m-%d}"

        for day in sorted({date(row) for row in data["list"] if date(row) <= date(now, days)}):
            rows = [row for row in data["list"] if date(row) == day]
            low, high = min(row["main"]["temp_min"] for row in rows), max(row["main"]["temp_max"] for row in rows)
            report[day] = _day(mode(row["weather"][0]["description"] for row in rows), low, high)
    return report


def _amap_status(status: int, data: Any) -> int | None:
    if data["status"] != "0" or data["info"] == "ENGINE_RESPONSE_DATA_ERROR":  # the second is an unknown address
        return None
    return 429 if re.search("LIMIT|FREQUENT", data["info"]) else 401 if data["infocode"].startswith("100") else 400


AMAP = Service("AMap", "https://restapi.amap.com", ("AMAP_TOKEN",), key_parameter="key", status=_amap_status)


def _amap(api: Session, city: str, days: int) -> Report:
    if not (found := api.get("/v3/geocode/geo", address=city).get("geocodes")):
        raise ToolError(f"No place named {city!r} was found. Give a city or district of China, in Chinese.")
    code = found[0]["adcode"]
    now = api.get("/v3/weather/weatherInfo", city=code)["lives"][0]
    names = [now["city"], now["province"]]
    report = _now(names, float(now["temperature"]), now["weather"], float(now["humidity"]), None)
    if days:
        for day in api.get("/v3/weather/weatherInfo", city=code, extensions="all")["forecasts"][0]["casts"][: days + 1]:
            report[day["date"]] = _day(day["dayweather"], *sorted([float(day["nighttemp"]), float(day["daytemp"])]))
    return report


STATIONS: dict[str, tuple[Service, Callable[[Session, str, int], Report]]] = {
    "qweather": (QWEATHER, _qweather),
    "openweathermap": (OPENWEATHERMAP, _openweathermap),
    "amap": (AMAP, _amap),
}
