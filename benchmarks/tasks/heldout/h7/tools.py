"""A car repair workshop."""

from typing import Literal

# Model, engine code, mileage, open job.
_CARS = {
    "KT19XRB": ("Marlin Estate", "E16T", 68420, 3307),
    "BD21LMO": ("Vesta City", "E10N", 23915, 3342),
    "WP15HJA": ("Corsair Van", "D22X", 141760, 3378),
}
_JOBS = {
    3307: ("waiting for a clutch", "Bruno", 685.5),
    3342: ("ready to collect", "Anneke", 149.9),
    3378: ("brakes being bled", "Farid", 312.4),
}
_FITS = {
    "E16T": {"oil_filter": "OF-220", "battery": "BT-74", "timing_belt": "TB-516"},
    "E10N": {"oil_filter": "OF-105", "battery": "BT-44", "timing_belt": "TB-310"},
    "D22X": {"oil_filter": "OF-380", "battery": "BT-95", "timing_belt": "TB-722"},
}
# Price and number on the shelf.
_PARTS = {
    "OF-220": (11.45, 26),
    "OF-105": (8.95, 17),
    "OF-380": (15.25, 0),
    "BT-74": (118.6, 4),
    "BT-44": (79.35, 9),
    "BT-95": (164.8, 2),
    "TB-516": (57.15, 6),
    "TB-310": (42.65, 0),
    "TB-722": (88.75, 14),
}


def _part(number: str) -> str:
    key = number.strip().upper()
    if key not in _PARTS:
        raise ValueError(f"Part {number} is not in the catalogue.")
    return key


def vehicle_by_plate(plate: str) -> dict:
    """Look up a vehicle's model, engine, mileage and open job.

    :param str plate: Registration plate.
    """
    car = _CARS.get("".join(c for c in plate.upper() if c.isalnum()))
    if car is None:
        raise LookupError(f"No vehicle with plate {plate} on file.")
    return {"model": car[0], "engine": car[1], "miles": car[2], "open_job": car[3]}


def job_card(work_order: int) -> str:
    """Show a repair job's progress, mechanic and estimate.

    :param int work_order: Job number.
    """
    if work_order not in _JOBS:
        raise LookupError(f"No job {work_order}.")
    progress, mechanic, estimate = _JOBS[work_order]
    return f"Status: {progress}. Mechanic: {mechanic}. Estimate: ${estimate:.2f}."


def compatible_part(engine_code: str, category: Literal["oil_filter", "battery", "timing_belt"]) -> str:
    """Give the part number that fits an engine.

    :param str engine_code: Manufacturer's engine code.
    :param str category: Kind of part.
    """
    parts = _FITS.get(engine_code.strip().upper())
    if parts is None:
        raise LookupError(f"Unknown engine {engine_code}.")
    return parts[category]


def part_price(part_no: str) -> dict:
    """Give a part's price and how many are on the shelf.

    :param str part_no: Catalogue number.
    """
    price, count = _PARTS[_part(part_no)]
    return {"usd": price, "on_shelf": count}


def order_part(part_no: str, quantity: int = 1) -> dict:
    """Order a part from the supplier.

    :param str part_no: Catalogue number.
    :param int quantity: How many.
    """
    key = _part(part_no)
    if quantity < 1:
        raise ValueError("Order at least one.")
    return {
        "ordered": key,
        "quantity": quantity,
        "po": f"PO{6000 + int(key[3:]) + quantity}",
        "arrives": "Wednesday",
    }
