"""A letting agency's tenancies and repairs."""

from typing import Literal

_TENANTS = {"Marta Kowalczyk": "TN-310", "Daniel Osei": "TN-342", "Priya Raman": "TN-365", "Hugh Lacey": "TN-391"}
_TENANCIES = {
    "TN-310": {"property_id": "P-18", "monthly_rent": 875, "arrears": 0, "ends": "2027-01-31"},
    "TN-342": {"property_id": "P-44", "monthly_rent": 940, "arrears": 470, "ends": "2026-09-30"},
    "TN-365": {"property_id": "P-27", "monthly_rent": 790, "arrears": 0, "ends": "2026-11-14"},
    "TN-391": {"property_id": "P-63", "monthly_rent": 685, "arrears": 35, "ends": "2027-03-08"},
}
_PROPERTIES = {
    "P-18": ("12 Alder Court", 2, "Beatrice Nwosu", "Vaillant"),
    "P-27": ("5 Chapel Row", 1, "Stefan Lindqvist", "Baxi"),
    "P-44": ("81 Ferry Road", 3, "Moira Galbraith", "Worcester"),
    "P-63": ("9 Kiln Yard", 1, "Anil Kapadia", "Viessmann"),
}
_REPAIRS = [
    {"job": "J-801", "property_id": "P-27", "problem": "Dripping kitchen tap", "contractor": "Penrose Plumbing"},
    {"job": "J-806", "property_id": "P-63", "problem": "Faulty hall light", "contractor": "Brightwire"},
    {"job": "J-812", "property_id": "P-27", "problem": "Sticking back door", "contractor": "Oakes Joinery"},
    {"job": "J-815", "property_id": "P-18", "problem": "Noisy extractor fan", "contractor": "Brightwire"},
    {"job": "J-823", "property_id": "P-44", "problem": "Leaking gutter", "contractor": "Hartnell Roofing"},
    {"job": "J-829", "property_id": "P-63", "problem": "Cracked window", "contractor": "Clearview Glazing"},
]


def _get(table: dict, key: str, what: str):
    if key.upper() not in table:
        raise LookupError(f"{what} {key} is not on our books")
    return table[key.upper()]


def lookup_tenant(name: str) -> list[dict]:
    """Find current tenants by full or partial name."""
    return [
        {"name": full, "tenancy_ref": ref} for full, ref in _TENANTS.items() if name.strip().lower() in full.lower()
    ]


def fetch_tenancy(tenancy_ref: str) -> dict:
    """Fetch a tenancy: its property, rent, arrears and end date. Amounts are in pounds."""
    return dict(_get(_TENANCIES, tenancy_ref, "Tenancy"))


def describe_property(property_id: str) -> str:
    """Give a property's address, size, landlord and boiler."""
    address, bedrooms, landlord, boiler = _get(_PROPERTIES, property_id, "Property")
    return f"{address}. Bedrooms: {bedrooms}. Landlord: {landlord}. Boiler: {boiler}."


def list_open_repairs(offset: int = 0) -> dict:
    """List unfinished repair jobs, four at a time.

    Args:
        offset: How many jobs to skip.
    """
    if offset < 0:
        raise ValueError("offset must not be negative")
    return {"total": len(_REPAIRS), "offset": offset, "items": _REPAIRS[offset : offset + 4]}


def raise_repair(property_id: str, trade: Literal["plumber", "electrician", "locksmith", "roofer"]) -> dict:
    """Open a repair job and send a tradesperson to a property."""
    address = _get(_PROPERTIES, property_id, "Property")[0]
    return {"job": "J-834", "address": address, "trade": trade, "status": "raised"}


def send_rent_reminder(tenancy_ref: str) -> str:
    """Email the standard rent reminder to a tenant."""
    _get(_TENANCIES, tenancy_ref, "Tenancy")
    return f"Reminder sent for {tenancy_ref.upper()}."
