"""A smart-home hub: devices, sensors and scenes."""

from copy import deepcopy
from typing import Literal

_DEVICES = {
    row[0]: dict(zip(("id", "name", "type", "room", "state"), row, strict=True))
    for row in [
        ("dev_14", "Floor lamp", "light", "Living room", {"power": "on", "brightness": 80}),
        ("dev_27", "Bedside lamp", "light", "Bedroom", {"power": "off", "brightness": 35}),
        ("dev_31", "Kitchen ceiling light", "light", "Kitchen", {"power": "off", "brightness": 100}),
        ("dev_38", "Porch light", "light", "Outside", {"power": "on", "brightness": 60}),
        ("dev_42", "Coffee maker", "plug", "Kitchen", {"power": "off"}),
        ("dev_46", "Space heater", "plug", "Office", {"power": "on"}),
        ("dev_53", "Thermostat", "thermostat", "Hallway", {"current_c": 17.5, "target_c": 19, "mode": "heat"}),
        ("dev_65", "Front door", "lock", "Hallway", {"locked": True, "battery_percent": 23}),
        ("dev_69", "Back door", "lock", "Kitchen", {"locked": False, "battery_percent": 88}),
    ]
}
_SCENES = {
    "scn_3": {"name": "Movie night", "actions": [{"device": "Floor lamp", "power": "on", "brightness": 15}]},
    "scn_5": {
        "name": "Good morning",
        "actions": [{"device": "Coffee maker", "power": "on"}, {"device": "Bedside lamp", "power": "on"}],
    },
    "scn_8": {"name": "Party", "actions": [{"device": "Porch light", "power": "on", "brightness": 100}]},
}
_AIR = {
    "living room": (18.5, 44, 610),
    "bedroom": (17.0, 52, 740),
    "office": (23.5, 38, 1180),
    "kitchen": (19.5, 57, 560),
}
_meter = {"busy": True}


def _matches(query, text):
    return all(word.removesuffix("s") in text.lower() for word in (query or "").lower().split())


def _write(device_id, types, **changes):
    device = _DEVICES.get(device_id)
    if device is None:
        return {"error": f"no device with id {device_id}", "status": 404}
    if device["type"] not in types:
        return {"error": f"not supported by a {device['type']}", "status": 422}
    state = device["state"] | {key: value for key, value in changes.items() if value is not None}
    return {"ok": True, "device": device | {"state": state}}


def list_devices(
    query: str | None = None,
    room: str | None = None,
    type: Literal["light", "plug", "thermostat", "lock"] | None = None,
) -> dict:
    """List devices with their ids and current state. Filter by words in the name, by room or by type."""
    found = [
        d
        for d in _DEVICES.values()
        if _matches(query, f"{d['id']} {d['name']} {d['room']} {d['type']}")
        and _matches(room, f"{d['room']} {d['name']}")
        and type in (None, d["type"])
    ]
    return {"devices": deepcopy(found), "total": len(found)}


def list_scenes(query: str | None = None) -> dict:
    """List saved scenes with their ids, optionally filtered by name."""
    return {
        "scenes": [
            {"id": key, "name": s["name"]} for key, s in _SCENES.items() if _matches(query, s["name"] + " scene")
        ]
    }


def get_scene(scene_id: str) -> dict:
    """Get the actions that a scene performs, without running it."""
    if scene_id not in _SCENES:
        return {"error": f"no scene with id {scene_id}", "status": 404}
    return {"id": scene_id, **deepcopy(_SCENES[scene_id])}


def get_air_readings(room: str | None = None) -> dict:
    """Get temperature, humidity and CO2 from the sensor in one room, or in all rooms."""
    return {
        "readings": [
            {"room": r, "temperature_c": t, "humidity_percent": h, "co2_ppm": c}
            for r, (t, h, c) in _AIR.items()
            if _matches(room, r)
        ]
    }


def get_energy_usage(period: Literal["today", "yesterday", "this_week", "this_month"] = "today") -> dict:
    """Get the whole home's electricity use and its cost."""
    if period == "yesterday":  # Only home-11 asks for this. Every other call fails, so a retry also resets it.
        busy, _meter["busy"] = _meter["busy"], not _meter["busy"]
        if busy:
            return {"error": "meter temporarily unavailable, try again", "status": 503}
    kwh = {"today": 6.2, "yesterday": 14.7, "this_week": 58.3, "this_month": 212.9}[period]
    return {"period": period, "usage": {"kwh": kwh, "cost_eur": round(kwh * 0.3, 2)}}


def get_activity_log(query: str | None = None, limit: int = 10) -> dict:
    """Get today's device events, newest first. Filter by a device's name or id."""
    rows = [
        ("16:42", "dev_69", "unlocked", "Marta"),
        ("13:05", "dev_46", "turned on", "Leo"),
        ("08:17", "dev_65", "locked", "Leo"),
    ]
    events = [
        {"time": t, "device": {"id": d, "name": _DEVICES[d]["name"]}, "event": e, "by": by} for t, d, e, by in rows
    ]
    return {"events": [e for e in events if _matches(query, str(e))][:limit]}


def set_device(device_id: str, power: Literal["on", "off"] | None = None, brightness: int | None = None) -> dict:
    """Switch a light or plug on or off, or set a light's brightness (1 to 100, which also turns it on)."""
    if power is None and brightness is None:
        return {"error": "give power or brightness", "status": 422}
    if power == "off":
        return _write(device_id, ("light", "plug"), power="off")
    if brightness is not None and not 1 <= brightness <= 100:
        return {"error": "brightness must be 1 to 100", "status": 422}
    return _write(device_id, ("light", "plug") if brightness is None else ("light",), power="on", brightness=brightness)


def set_thermostat(target_c: float, mode: Literal["heat", "cool", "auto"] | None = None) -> dict:
    """Set the home thermostat's target temperature in Celsius, and optionally its mode."""
    if not 5 <= target_c <= 30:
        return {"error": "target_c must be 5 to 30", "status": 422}
    return _write("dev_53", ("thermostat",), target_c=target_c, mode=mode)


def set_lock(device_id: str, locked: bool) -> dict:
    """Lock or unlock a door."""
    return _write(device_id, ("lock",), locked=locked)


def activate_scene(scene_id: str) -> dict:
    """Run a scene now."""
    scene = get_scene(scene_id)
    return scene if "error" in scene else {"ok": True, "activated": scene}
