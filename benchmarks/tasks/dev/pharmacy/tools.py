"""A pharmacy's dispensing counter."""

_PATIENTS = {
    "P-2041": ("Odile Varnham", "1958-03-14", "DR-17"),
    "P-2188": ("Kasimir Threlby", "1981-11-02", "DR-32"),
    "P-2260": ("Nuala Penhallick", "1949-07-21", "DR-32"),
    "P-2317": ("Edric Penhallick", "1946-01-30", "DR-17"),
    "P-2455": ("Suyin Marchbrook", "1992-09-08", "DR-45"),
}
_FIELDS = ("rx_number", "patient_id", "drug", "sku", "refills_left", "prescriber_id")
_SCRIPTS = [
    dict(zip(_FIELDS, row, strict=True))
    for row in [
        ("RX-70314", "P-2041", "levothyroxine 50 mcg", "LV050", 4, "DR-17"),
        ("RX-70588", "P-2188", "salbutamol inhaler", "SB100", 2, "DR-32"),
        ("RX-70642", "P-2260", "amlodipine 5 mg", "AM005", 3, "DR-32"),
        ("RX-70719", "P-2317", "atorvastatin 20 mg", "AT020", 0, "DR-17"),
        ("RX-70903", "P-2455", "sertraline 100 mg", "SR100", 5, "DR-45"),
    ]
]
_STOCK = {
    "LV050": (46, "C4", 6.8),
    "SB100": (23, "F2", 11.35),
    "AM005": (137, "A7", 4.15),
    "AT020": (58, "B9", 7.6),
    "SR100": (0, "D6", 9.25),
}
_PRESCRIBERS = {
    "DR-17": ("Dr Imogen Sallowby", "Fennmoor Surgery", "555-0142"),
    "DR-32": ("Dr Tobiah Quillane", "Larkhythe Clinic", "555-0178"),
    "DR-45": ("Dr Renske Adewell", "Copperfold Health Centre", "555-0193"),
}


def search_patients(name: str) -> list[dict]:
    """Search the patient register by name."""
    words = name.lower().replace(",", " ").split()
    return [
        {"patient_id": key, "name": full, "born": born, "gp_id": gp}
        for key, (full, born, gp) in _PATIENTS.items()
        if all(word in full.lower() for word in words)
    ]


def list_prescriptions(patient_id: str) -> list[dict]:
    """List a patient's active prescriptions."""
    key = patient_id.strip().upper()
    if key not in _PATIENTS:
        raise LookupError(f"Unknown patient {patient_id}")
    return [dict(script) for script in _SCRIPTS if script["patient_id"] == key]


def get_prescription(rx_number: str) -> dict:
    """Return one prescription."""
    for script in _SCRIPTS:
        if rx_number.strip().upper() in (script["rx_number"], str(script["rx_number"])[3:]):
            return dict(script)
    raise LookupError(f"Prescription {rx_number} not found")


def get_stock(sku: str) -> dict:
    """Return inventory details for a product."""
    key = sku.strip().upper()
    if key not in _STOCK:
        raise LookupError(f"Unknown SKU {sku}")
    packs, shelf, price = _STOCK[key]
    return {"sku": key, "packs_on_hand": packs, "shelf": shelf, "pack_price_usd": price}


def get_prescriber(prescriber_id: str) -> dict:
    """Return a prescriber's details."""
    key = prescriber_id.strip().upper()
    if key not in _PRESCRIBERS:
        raise LookupError(f"Unknown prescriber {prescriber_id}")
    return dict(zip(("name", "practice", "phone"), _PRESCRIBERS[key], strict=True))


def queue_refill(rx_number: str) -> dict:
    """Add a refill to the dispensing queue."""
    script = get_prescription(rx_number)
    if not script["refills_left"]:
        raise ValueError("No refills remaining")
    return {"queued": True, "rx_number": script["rx_number"], "ready_at": "16:40"}
