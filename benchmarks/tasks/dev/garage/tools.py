"""A car repair shop."""

_CARS = [("Marta Silva", "Skoda Fabia", "KD19XRP"), ("Tom Becker", "Ford Transit", "LM68TWA")]
_CARS += [("Tom Becker", "Mazda MX-5", "YH21BNE"), ("Aiko Mori", "Volvo V60", "PF70CLU")]
_JOBS = {
    8841: ("KD19XRP", "clutch replacement", "Dmitri", "CL-220", 685),
    8856: ("LM68TWA", "alternator replacement", "Rosa", "AL-914", 432),
    8872: ("YH21BNE", "front brakes", "Femi", "BR-307", 219),
    8890: ("PF70CLU", "radiator leak", "Rosa", "RD-562", 547),
}
_MILES = {"KD19XRP": 61250, "LM68TWA": 118400, "YH21BNE": 17930, "PF70CLU": 44710}
_STOCK = {"CL-220": (3, "Sachs"), "AL-914": (0, "Denso"), "BR-307": (14, "Brembo"), "RD-562": (2, "Nissens")}


def custVehicles(customer: str) -> list[str]:
    """Lists a customer's vehicles."""
    return [f"{car} [{plate}], {who}" for who, car, plate in _CARS if customer.lower() in who.lower()]


def odo(reg: str) -> dict:
    """Last recorded mileage."""
    miles = _MILES.get(reg.upper().replace(" ", ""))
    return {"mi": miles} if miles else {"error": "registration not on file"}


def open_jobs(vrm: str) -> list[dict] | dict:
    """Get work in progress for a number plate."""
    return [
        {"ref": n, "work": j[1], "tech": j[2], "needs": j[3], "quote_gbp": j[4]}
        for n, j in _JOBS.items()
        if j[0] == vrm.upper().replace(" ", "")
    ] or {"error": "registration not on file"}


def inv(sku: str) -> dict:
    """Stock level and maker of a part."""
    if sku.upper() not in _STOCK:
        return {"error": "bad SKU"}
    return dict(zip(("qty", "mfr"), _STOCK[sku.upper()], strict=True))


def approve_quote(work_order: int) -> str:
    """Records the customer's go-ahead."""
    if work_order not in _JOBS:
        raise ValueError("no such work order")
    return f"Approved: {_JOBS[work_order][1]}"
