"""Production and keg records of a small brewery."""

from typing import Literal

_RECIPES = {
    "Copper Fox": {"style": "amber ale", "abv": 4.6, "hops": ["Fuggle", "Challenger"], "final_gravity": 1.011},
    "Night Shift": {"style": "stout", "abv": 5.8, "hops": ["Northdown"], "final_gravity": 1.016},
    "Long Meadow": {"style": "pale ale", "abv": 3.9, "hops": ["Citra", "Mosaic"], "final_gravity": 1.008},
    "Glasshouse": {"style": "pilsner", "abv": 4.9, "hops": ["Saaz"], "final_gravity": 1.007},
}
_BATCHES = {
    "BT-2611": {"beer": "Copper Fox", "brewed": "2026-03-02", "litres": 1800, "tank": "FV2"},
    "BT-2614": {"beer": "Night Shift", "brewed": "2026-03-09", "litres": 950, "tank": "FV5"},
    "BT-2617": {"beer": "Long Meadow", "brewed": "2026-03-11", "litres": 2400, "tank": "FV1"},
    "BT-2619": {"beer": "Glasshouse", "brewed": "2026-03-12", "litres": 1250, "tank": "FV7"},
}
_TANKS = {
    "FV1": (19.4, 1.021, 0.3),
    "FV2": (12.6, 1.010, 0.8),
    "FV5": (20.7, 1.029, 0.4),
    "FV7": (10.8, 1.034, 0.6),
}
_PUBS = ["The Red Lion", "The Plough", "Station Tap", "The Old Forge", "Canal House", "The Three Tuns", "Corner Pin"]
_KEGS = [
    {
        "keg": f"K-{4000 + 3 * n}",
        "beer": list(_RECIPES)[n * 7 % 11 % 4],
        "litres": 30 if n % 3 else 50,
        "customer": _PUBS[n * 5 % 13 % 7],
        "delivered": f"2026-02-{n * 11 % 28 + 1:02}",
        "deposit_paid": n % 9 != 0,
    }
    for n in range(380)
]
_KEGS[247]["customer"] = "The Drowned Bell"


def active_batches() -> list[dict]:
    """List the batches that are in the cellar now."""
    return [{"batch_id": batch_id, "beer": batch["beer"]} for batch_id, batch in _BATCHES.items()]


def get_batch(batch_id: str) -> dict:
    """Get the beer, brew date, volume and tank of a batch."""
    try:
        return dict(_BATCHES[batch_id.upper()])
    except KeyError:
        raise LookupError(f"Batch {batch_id} not found") from None


def tank_readings(tank: str) -> dict:
    """Latest temperature, gravity and pressure from a tank's sensors."""
    if tank.upper() not in _TANKS:
        raise LookupError(f"There is no tank called {tank}")
    temperature, gravity, pressure = _TANKS[tank.upper()]
    return {"tank": tank.upper(), "temp_c": temperature, "gravity": gravity, "pressure_bar": pressure}


def recipe_sheet(beer: str) -> str:
    """Show the recipe sheet for one of our beers."""
    name = beer.strip().title()
    if name not in _RECIPES:
        raise LookupError(f"No recipe for {beer}")
    recipe = _RECIPES[name]
    return (
        f"{name} ({recipe['style']})\nABV: {recipe['abv']}%\nHops: {', '.join(recipe['hops'])}\n"
        f"Target final gravity: {recipe['final_gravity']}"
    )


def kegs_on_loan() -> dict:
    """Export the register of kegs that are out with customers."""
    return {"count": len(_KEGS), "kegs": _KEGS}


def schedule_packaging(batch_id: str, container: Literal["keg", "can", "bottle"]) -> str:
    """Put a batch on the packaging line's next free run."""
    batch = get_batch(batch_id)
    return f"Run PK-583 scheduled: {batch['litres']} litres of {batch['beer']} into {container}s."
