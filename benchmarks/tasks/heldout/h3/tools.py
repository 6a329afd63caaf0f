"""A market garden's irrigation controller."""

_BEDS = {
    "tomato": ("Z4", "probe-17"),
    "basil": ("Z2", "probe-08"),
    "cucumber": ("Z7", "probe-23"),
    "strawberry": ("Z5", "probe-31"),
}
_SPELLINGS = {
    "strawberr": "strawberry",
    "番茄": "tomato",
    "西红柿": "tomato",
    "罗勒": "basil",
    "黄瓜": "cucumber",
    "草莓": "strawberry",
}
# Moisture in per cent, soil temperature in Celsius, battery in per cent.
_PROBES = {
    "probe-17": (19, 24.5, 88),
    "probe-08": (52, 21.3, 67),
    "probe-23": (44, 26.1, 13),
    "probe-31": (36, 18.7, 74),
}
_LITRES_A_MINUTE = {"Z4": 13, "Z2": 7, "Z7": 16, "Z5": 9}


def bed(crop: str) -> dict:
    """Watering zone and soil sensor of a crop.

    Parameters
    ----------
    crop : str
        Name of the plant.
    """
    text = next((v for k, v in _SPELLINGS.items() if k in crop.lower()), crop.lower())
    for name, (zone, probe) in _BEDS.items():
        if name in text:
            return {"crop": name, "zone": zone, "sensor": probe}
    raise ValueError(f"No bed is planted with {crop}.")


def reading(device: str) -> dict:
    """Latest moisture, temperature and battery level from a soil sensor.

    Parameters
    ----------
    device : str
        Sensor identifier.
    """
    key = device.strip().lower()
    if key == "probe-40":
        raise RuntimeError("probe-40 is offline.")
    if key not in _PROBES:
        raise ValueError(f"Unknown sensor {device}.")
    moisture, celsius, battery = _PROBES[key]
    return {"moisture_pct": moisture, "soil_c": celsius, "battery_pct": battery}


def seed_store() -> dict:
    """Every seed lot in store, with its crop, germination rate and drawer."""
    crops = list(_BEDS)
    lots = [
        {
            "lot": f"L{2000 + i * 3}",
            "crop": crops[(i * i + i // 3) % 4],
            "germination_pct": 55 + i * 29 % 43,
            "drawer": f"D{100 + i * 61 % 797}",
            "packets": 1 + i * 11 % 40,
        }
        for i in range(530)
    ]
    return {"lots": lots}


def irrigate(zone: str, minutes: int = 10) -> str:
    """Water a zone.

    Parameters
    ----------
    zone : str
        Zone code.
    minutes : int, optional
        How long the valve stays open.
    """
    key = zone.strip().upper()
    if key not in _LITRES_A_MINUTE:
        raise ValueError(f"Unknown zone {zone}.")
    if not 1 <= minutes <= 60:
        raise ValueError("Water for 1 to 60 minutes.")
    return f"Watering {key} for {minutes} min, {minutes * _LITRES_A_MINUTE[key]} litres."
