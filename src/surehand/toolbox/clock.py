"""The date and time, here or in another zone."""

import functools
import zoneinfo
from datetime import datetime

from ..core.tools import tool
from ..support.errors import ToolError

_UNLISTED = {
    "beijing": "Asia/Shanghai",
    "china": "Asia/Shanghai",
    "北京": "Asia/Shanghai",
    "上海": "Asia/Shanghai",
}


@functools.cache
def _known() -> tuple[dict[str, str], dict[str, str]]:
    """The zones by their names, and by their cities. Listing them opens hundreds of files."""
    zones = {zone.lower(): zone for zone in sorted(zoneinfo.available_timezones())}
    cities = {key.rpartition("/")[2]: zone for key, zone in zones.items() if not key.startswith("etc/")}
    return zones, cities | _UNLISTED


def _zone(name: str) -> zoneinfo.ZoneInfo:
    place, (zones, cities) = name.strip().lower().replace(" ", "_"), _known()
    if found := zones.get(place) or cities.get(place.rpartition("/")[2]):
        return zoneinfo.ZoneInfo(found)
    raise ToolError(f"Unknown time zone {name!r}. Use a name like Europe/Paris or Asia/Shanghai.")


@tool(effects="read")
def current_time(timezone: str | None = None) -> dict[str, str]:
    """Get the current date and time.

    Args:
        timezone: A zone like Europe/Paris. Leave it out for local time.
    """
    now = datetime.now(_zone(timezone)) if timezone and timezone != "local" else datetime.now().astimezone()
    return {
        "date": f"{now:%Y-%m-%d}",
        "weekday": f"{now:%A}",
        "time": f"{now:%H:%M}",
        "timezone": str(now.tzinfo),
    }
