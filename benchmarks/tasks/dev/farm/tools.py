"""A dairy farm's herd, field and medicine records."""

_COLUMNS = ("name", "breed", "weight_kg", "dam", "grazing")
_HERD = {
    "UK4102": ("Clover", "Ayrshire", 585, "UK3017", "F2"),
    "UK4155": ("Bramble", "Holstein", 640, "UK3044", "F1"),
    "UK4230": ("Daisy", "Jersey", 415, "UK3061", "F2"),
    "UK4278": ("Daisy", "Holstein", 672, "UK3044", "F1"),
    "UK4311": ("Nutmeg", "Jersey", 390, "UK3061", "F3"),
    "UK3017": ("Marigold", "Ayrshire", 608, None, "F3"),
    "UK3044": ("Duchess", "Holstein", 703, None, "F1"),
    "UK3061": ("Honey", "Jersey", 438, None, "F2"),
}
_FIELDS = {
    "F1": {"name": "Long Meadow", "hectares": 12.4, "grass_cm": 9},
    "F2": {"name": "Mill Bank", "hectares": 7.8, "grass_cm": 6},
    "F3": {"name": "Top Acre", "hectares": 5.3, "grass_cm": 11},
    "F4": {"name": "Willow Bottom", "hectares": 9.6, "grass_cm": 14},
}
_MEDICINES = [
    {"code": "MED-12", "product": "Wormex", "stock_ml": 850, "milk_withdrawal_days": 14},
    {"code": "MED-27", "product": "Calmivet", "stock_ml": 230, "milk_withdrawal_days": 5},
    {"code": "MED-31", "product": "Hoofcillin", "stock_ml": 95, "milk_withdrawal_days": 8},
]
_DIARY = [
    ("2025-03-04", "Feed merchant quoted £212 a tonne for barley. Too dear, did not order."),
    ("2025-04-18", "Spread 26 tonnes of lime on Mill Bank."),
    ("2025-08-09", "Barley harvest finished, 74 tonnes in the shed. Hoping for £190 a tonne."),
    ("2025-08-21", "Neighbour says he sold his barley at £181 a tonne."),
    ("2025-09-02", "Sold 60 tonnes of barley to Harker Grain at £173 a tonne."),
    ("2025-09-05", "Sold barley straw to the stables at £68 a tonne."),
    ("2025-09-12", "Sold 45 tonnes of wheat to Harker Grain at £198 a tonne."),
]


def find_animals(name: str) -> list[dict]:
    """Find the animals with a given name."""
    return [
        {"tag": tag, "name": row[0], "breed": row[1]}
        for tag, row in _HERD.items()
        if row[0].lower() == name.strip().lower()
    ]


def get_animal(ear_tag: str) -> dict:
    """Get an animal's record: breed, weight, dam and the field it is grazing."""
    tag = ear_tag.strip().upper()
    if tag not in _HERD:
        raise LookupError(f"No animal with ear tag {ear_tag}")
    return {"tag": tag, **dict(zip(_COLUMNS, _HERD[tag], strict=True))}


def list_fields() -> list[dict]:
    """List the farm's fields."""
    return [{"id": key, "name": field["name"]} for key, field in _FIELDS.items()]


def get_field(field_id: str) -> dict:
    """Get a field's name, area and grass height."""
    key = field_id.strip().upper()
    if key not in _FIELDS:
        raise LookupError(f"Unknown field ID: {field_id}")
    return {"id": key, **_FIELDS[key]}


def list_medicines() -> list[dict]:
    """List the medicine cabinet, with stock and withdrawal periods."""
    return _MEDICINES


def milk_report() -> dict:
    """Get the latest milk recording, with a row for every cow in milk."""
    tags = sorted({f"UK{number}" for number in range(3900, 4680, 2)} | set(_HERD))
    rows = []
    for tag in tags:
        number = int(tag[2:])
        rows.append(
            {
                "cow": tag,
                "yield_litres": (160 + number * 37 % 211) / 10,
                "butterfat_pct": (350 + number * 13 % 173) / 100,
                "protein_pct": (300 + number * 7 % 89) / 100,
                "cell_count": 40000 + number * 53 % 307 * 1000,
                "days_in_milk": 10 + number * 11 % 293,
            }
        )
    return {"recorded_on": "2025-09-15", "cows": rows}


def search_diary(query: str) -> list[dict]:
    """Search the farm diary for entries with any of the given words."""
    words = [word for word in query.lower().split() if len(word) > 2]
    return [{"date": date, "entry": text} for date, text in _DIARY if any(word in text.lower() for word in words)]


def move_animal(ear_tag: str, field_id: str) -> dict:
    """Record that an animal has moved to another field."""
    return {"moved": get_animal(ear_tag)["tag"], "to": get_field(field_id)["name"]}


def record_treatment(ear_tag: str, medicine_code: str, dose_ml: float) -> dict:
    """Enter a treatment in the medicine book."""
    tag = get_animal(ear_tag)["tag"]
    medicine = next((item for item in _MEDICINES if item["code"] == medicine_code.strip().upper()), None)
    if medicine is None:
        raise LookupError(f"Unknown medicine code: {medicine_code}")
    if dose_ml <= 0:
        raise ValueError("The dose must be positive")
    return {"entry": "TR-907", "tag": tag, "product": medicine["product"], "dose_ml": dose_ml}
