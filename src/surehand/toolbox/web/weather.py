"""One weather tool over several providers."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from ...core.tools import tool
from .open_meteo import FORECAST, GEOCODING, open_meteo
from .options import Text, also, choose, used_by
from .weather_providers import STATIONS, Report


@used_by(
    lambda options: options.get("provider", "open-meteo"),
    api_key=list(STATIONS),
    token=list(STATIONS),
    openweathermap_api_key=["openweathermap"],
    geocoding_url=["open-meteo"],
    forecast_url=["open-meteo"],
)
@also(openweathermap_api_key="api_key", token="api_key")
def make_weather(
    provider: str = "open-meteo",
    api_key: str | None = None,
    base_url: str | None = None,
    geocoding_url: str | None = None,
    forecast_url: str | None = None,
    timeout: float | None = None,
) -> Callable[..., Report]:
    station = choose({"open-meteo": None, **STATIONS}, provider)
    if base_url:
        geocoding_url = geocoding_url or f"{base_url.rstrip('/')}/v1/search"
        forecast_url = forecast_url or f"{base_url.rstrip('/')}/v1/forecast"

    @tool(effects="read", timeout=timeout)
    def weather(city: Text, days: Annotated[int, Field(ge=0, le=7)] = 0) -> Report:
        """Get the current weather in a city, and its forecast.

        Args:
            days: How many days after today to forecast.
        """
        if station is None:
            with GEOCODING.session(geocoding_url, timeout) as places, FORECAST.session(forecast_url, timeout) as api:
                return open_meteo(places, api, city, days)
        service, report = station
        with service.session(base_url, timeout, api_key) as api:
            return report(api, city, days)

    return weather
