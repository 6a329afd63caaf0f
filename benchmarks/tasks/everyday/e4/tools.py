"""A smart home hub. Temperatures are in degrees Celsius."""

_ROWS = [
    ("lt_01", "Ceiling light", "light", "living room", {"on": True, "brightness": 80}),
    ("lt_04", "Counter lights", "light", "kitchen", {"on": True, "brightness": 100}),
    ("lt_06", "Bedside lamp", "light", "bedroom", {"on": False, "brightness": 40}),
    ("lt_09", "Porch light", "light", "porch", {"on": False, "brightness": 100}),
    ("pl_02", "Coffee maker", "plug", "kitchen", {"on": False, "watts": 0}),
    ("pl_05", "Space heater", "plug", "office", {"on": True, "watts": 1450}),
    ("pl_07", "Dehumidifier", "plug", "basement", {"on": False, "watts": 0}),
    ("pl_08", "Aquarium pump", "plug", "living room", {"on": True, "watts": 12}),
    ("lk_01", "Front door", "lock", "hall", {"locked": True, "battery_percent": 64}),
    ("lk_03", "Back door", "lock", "kitchen", {"locked": False, "battery_percent": 17}),
    ("sn_02", "Climate sensor", "sensor", "basement", {"temperature": 14.5, "humidity": 73}),
    ("sn_05", "Climate sensor", "sensor", "bedroom", {"temperature": 19.5, "humidity": 46}),
]
_DEVICES = [dict(zip(("id", "name", "type", "room", "state"), r, strict=True)) for r in _ROWS]
_SCENES = [
    {"id": "sc_3", "name": "Movie night", "does": "dims the living room, turns on the TV"},
    {"id": "sc_6", "name": "Good morning", "does": "opens the blinds, plays the radio"},
    {"id": "sc_8", "name": "Away", "does": "turns all lights off, arms the alarm"},
]


def _device(device_id, kind=None):
    for device in _DEVICES:
        if device["id"] == device_id:
            if kind and device["type"] != kind:
                raise ValueError(f"{device_id} is a {device['type']}, not a {kind}.")
            return device
    raise LookupError(f"No device with id {device_id!r}. See list_devices.")


def list_devices(room: str | None = None, device_type: str | None = None) -> list[dict]:
    """List devices with their ids and current state.

    Args:
        room: living room, kitchen, bedroom, office, hall, porch or basement. Default: all.
        device_type: light, plug, lock or sensor. Default: all.
    """
    found = _DEVICES
    for key, value in (("room", room), ("type", device_type)):
        if value:
            value = value.lower().replace("_", " ").strip().removesuffix("s")
            known = sorted({d[key] for d in _DEVICES})
            if not any(value in name for name in known):
                raise LookupError(f"No such {key}. Known: {', '.join(known)}.")
            found = [d for d in found if value in d[key]]
    return found


def get_device(device_id: str) -> dict:
    """Get one device and its current state."""
    return _device(device_id)


def get_thermostat() -> dict:
    """Get the reading and the setting of the house thermostat, in Celsius."""
    return {"current_temperature": 18.5, "target_temperature": 19, "mode": "heat"}


def list_scenes() -> list[dict]:
    """List the saved scenes."""
    return _SCENES


def set_thermostat(target_temperature: float) -> dict:
    """Set the house thermostat, from 7 to 30 degrees Celsius."""
    if not 7 <= target_temperature <= 30:
        raise ValueError("target_temperature must be from 7 to 30.")
    return {"status": "ok", "target_temperature": target_temperature}


def set_light(device_id: str, on: bool = True, brightness: int | None = None) -> dict:
    """Turn a light on or off, and optionally set its brightness in percent."""
    device = _device(device_id, "light")
    if brightness is not None and not 0 <= brightness <= 100:
        raise ValueError("brightness must be from 0 to 100.")
    level = device["state"]["brightness"] if brightness is None else brightness
    return {**device, "state": {"on": on, "brightness": level}}


def set_plug(device_id: str, on: bool) -> dict:
    """Switch an appliance on a smart plug on or off."""
    return {**_device(device_id, "plug"), "state": {"on": on}}


def set_lock(device_id: str, locked: bool) -> dict:
    """Lock or unlock a door."""
    return {**_device(device_id, "lock"), "state": {"locked": locked}}


def activate_scene(scene_id: str) -> dict:
    """Run a saved scene by its id."""
    for scene in _SCENES:
        if scene["id"] == scene_id:
            return {"status": "activated", "scene": scene}
    raise LookupError(f"No scene with id {scene_id!r}. See list_scenes.")
