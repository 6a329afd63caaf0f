"""Where a phone number is registered, from libphonenumber's offline tables."""

from collections.abc import Callable
from typing import Literal

import phonenumbers

from ..core.tools import tool
from ..support.errors import ToolError, UsageError


def make_phone_location(region: str = "CN", language: Literal["en", "zh"] = "en") -> Callable[..., dict[str, str]]:
    """`region` is the country of numbers that are written without a country code."""
    if region not in phonenumbers.SUPPORTED_REGIONS:
        raise UsageError(f"Unknown region {region!r}. Use a two-letter country code, such as CN or US.")

    @tool(effects="read")
    def phone_location(number: str) -> dict[str, str]:
        """Find where a phone number is registered."""
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            parsed = None
        if parsed is None or not phonenumbers.is_valid_number(parsed):
            raise ToolError(f"{number!r} is not a valid phone number. Ask the user to check it and its country code.")
        from phonenumbers import carrier, geocoder, timezone  # noqa: PLC0415 - slow: large tables

        zones = timezone.time_zones_for_number(parsed)
        found = {
            "location": geocoder.description_for_number(parsed, language),
            "country": geocoder.country_name_for_number(parsed, language),
            "carrier": carrier.name_for_number(parsed, language),
            "timezone": zones[0] if len(zones) == 1 else "",
        }
        return {key: value for key, value in found.items() if value}

    return phone_location
