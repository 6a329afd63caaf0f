"""The back office of a small dry-cleaning chain."""

from typing import Literal

CUSTOMERS = {
    "marta kowalczyk": {"phone": "555-0142", "points": 340, "last_ticket": "T-40817"},
    "devon pryce": {"phone": "555-0178", "points": 85, "last_ticket": "T-40852"},
    "hana sugimoto": {"phone": "555-0119", "points": 615, "last_ticket": "T-40923"},
    "tobias adeyemi": {"phone": "555-0163", "points": 127, "last_ticket": "T-40968"},
    "ruth calloway": {"phone": "555-0195", "points": 472, "last_ticket": "T-41004"},
}

TICKETS = {
    "T-40817": {"item": "wool overcoat", "price": 28.75, "batch": "L-512", "pickup_at": "BR-2"},
    "T-40852": {"item": "tuxedo", "price": 36.25, "batch": "L-527", "pickup_at": "BR-4"},
    "T-40923": {"item": "silk blouse", "price": 14.95, "batch": "L-533", "pickup_at": "BR-7"},
    "T-40968": {"item": "king duvet", "price": 43.0, "batch": "L-548", "pickup_at": "BR-9"},
    "T-41004": {"item": "linen curtains", "price": 67.0, "batch": "L-556", "pickup_at": "BR-4"},
    "T-41039": {"item": "cashmere scarf", "price": 11.45, "batch": "L-533", "pickup_at": "BR-2"},
}

LOADS = {
    "L-512": {"stage": "pressing", "ready_on": "Tuesday", "operator": "Imelda", "unit": "M-14"},
    "L-527": {"stage": "inspection", "ready_on": "Monday", "operator": "Goran", "unit": "M-22"},
    "L-533": {"stage": "drying", "ready_on": "Thursday", "operator": "Yusuf", "unit": "M-31"},
    "L-548": {"stage": "rinsing", "ready_on": "Friday", "operator": "Colette", "unit": "M-45"},
    "L-556": {"stage": "bagging", "ready_on": "Wednesday", "operator": "Anselm", "unit": "M-22"},
}

MACHINES = {
    "M-14": {"make": "Bowe", "solvent": "hydrocarbon", "capacity_kg": 18, "technician": "Okafor"},
    "M-22": {"make": "Firbimatic", "solvent": "perc", "capacity_kg": 25, "technician": "Lindqvist"},
    "M-31": {"make": "Realstar", "solvent": "silicone", "capacity_kg": 16, "technician": "Baptiste"},
    "M-45": {"make": "Miele", "solvent": "water", "capacity_kg": 32, "technician": "Novak"},
}

BRANCHES = {
    "BR-2": {"address": "71 Alder Street", "closes": "18:30", "manager": "Priya Raman"},
    "BR-4": {"address": "208 Quarry Road", "closes": "19:15", "manager": "Callum Frost"},
    "BR-7": {"address": "53 Juniper Lane", "closes": "17:45", "manager": "Noor Haddad"},
    "BR-9": {"address": "390 Foundry Avenue", "closes": "20:30", "manager": "Elena Vasquez"},
}


def _lookup(table: dict, key: str, label: str) -> dict:
    if key not in table:
        raise LookupError(f"Unknown {label}: {key}")
    return dict(table[key])


def find_customer(full_name: str) -> dict:
    """Look up a customer's phone number, loyalty points and latest ticket by name."""
    return _lookup(CUSTOMERS, full_name.strip().lower(), "customer")


def get_ticket(ticket_no: str) -> dict:
    """Get a ticket's item, price, cleaning load and pickup branch."""
    return _lookup(TICKETS, ticket_no.strip().upper(), "ticket")


def load_status(load_id: str) -> dict:
    """Show a cleaning load's stage, ready day, operator and machine."""
    return _lookup(LOADS, load_id.strip().upper(), "load")


def machine_info(machine_id: str) -> dict:
    """Get a machine's make, solvent, capacity and service technician."""
    return _lookup(MACHINES, machine_id.strip().upper(), "machine")


def branch_details(branch_code: str) -> dict:
    """Get a branch's address, closing time and manager."""
    return _lookup(BRANCHES, branch_code.strip().upper(), "branch")


def book_reclean(ticket_no: str, reason: Literal["stain", "odor", "creases"]) -> dict:
    """Book a free re-clean of the item on a ticket."""
    if reason not in ("stain", "odor", "creases"):
        raise ValueError(f"Unknown reason: {reason}")
    ticket_no = ticket_no.strip().upper()
    item = _lookup(TICKETS, ticket_no, "ticket")["item"]
    return {"status": "booked", "reference": f"RC-{ticket_no[2:]}", "item": item, "reason": reason}
