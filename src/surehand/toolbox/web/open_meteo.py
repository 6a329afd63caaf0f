"""Weather from Open-Meteo (CC BY 4.0; free for non-commercial use, with no key)."""

import re
from typing import Any

from ...support.words import is_chinese
from .service import Service, Session
from .weather_providers import Report, no_place

GEOCODING = Service("Open-Meteo", "https://geocoding-api.open-meteo.com/v1/search")
FORECAST = Service("Open-Meteo", "https://api.open-meteo.com/v1/forecast")
_SKY = {  # WMO codes
    **{0: "clear", 1: "mainly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "freezing fog"},
    **{
        51: "light drizzle",
        53: "drizzle",
        55: "heavy drizzle",
        56: "freezing drizzle",
        57: "freezing drizzle",
    },
    **{61: "light rain", 63: "rain", 65: "heavy rain", 66: "freezing rain", 67: "freezing rain"},
    **{
        71: "light snow",
        73: "snow",
        75: "heavy snow",
        77: "snow grains",
        85: "snow showers",
        86: "snow showers",
    },
    **{80: "light showers", 81: "showers", 82: "violent showers", 95: "thunderstorm"},
    **{96: "thunderstorm with hail", 99: "thunderstorm with hail"},
}
_NOW = {
    "celsius": "temperature_2m",
    "sky": "weather_code",
    "humidity_percent": "relative_humidity_2m",
    "wind_kmh": "wind_speed_10m",
}
_DAILY = {"sky": "weather_code", "min_celsius": "temperature_2m_min", "max_celsius": "temperature_2m_max"}


def _locate(api: Session, place: str) -> dict[str, Any]:
    """The search matches one name only, so a region after a comma or before a Chinese city just ranks."""
    name, *regions = [part.strip() for part in re.split("[,，]", place)]
    names, chinese = [name], is_chinese(name)
    if chinese:
        *outer, city = re.split("省|自治区", name)
        regions += outer
        city = city.removesuffix("市") or name
        names = [city, city + "市"]  # two characters must match exactly, and many villages share a city's name
    hits = [
        hit
        for n in names
        for hit in api.get("", name=n, count=10, language="zh" if chinese else "en").get("results", ())
    ]
    if not hits:
        raise no_place(place)

    def rank(hit: dict[str, Any]) -> tuple[int, bool, int]:
        around = " ".join(str(hit.get(key, "")) for key in ("admin1", "admin2", "country", "country_code")).lower()
        exact = hit["name"].lower() in map(str.lower, names)
        return sum(region.lower() in around for region in regions), exact, hit.get("population", 0)

    return max(hits, key=rank)


def _named(fields: dict[str, str], values: dict[str, Any]) -> dict[str, Any]:
    found = {name: values[key] for name, key in fields.items()}
    return found | {"sky": _SKY.get(found["sky"], "unknown")}


def open_meteo(geocoding: Session, forecast: Session, city: str, days: int) -> Report:
    place = _locate(geocoding, city)
    query = {"latitude": place["latitude"], "longitude": place["longitude"], "timezone": "auto"}
    if days:
        query |= {"daily": ",".join(_DAILY.values()), "forecast_days": days + 1}
    data = forecast.get("", current=",".join(_NOW.values()), **query)
    report = {"place": ", ".join(filter(None, [place["name"], place.get("country")])), **_named(_NOW, data["current"])}
    for i, day in enumerate(data["daily"]["time"] if days else ()):
        report[day] = _named(_DAILY, {key: values[i] for key, values in data["daily"].items()})
    return report
