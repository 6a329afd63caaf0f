"""The names of this area."""

from ...core.registry import Alias, Listing

CATALOGUE: list[Listing | Alias] = [Listing("weather", "surehand.toolbox.weather:make_weather", checked="stand-in")]
