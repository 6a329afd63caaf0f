"""Flight and hotel booking for one signed-in traveller. Prices are in US dollars."""

import datetime

_CITIES = {
    "Boston": ("boston", "bos", "波士顿"),
    "Chicago": ("chicago", "ord", "mdw", "chi", "芝加哥"),
    "Denver": ("denver", "den", "丹佛"),
    "Seattle": ("seattle", "sea", "西雅图"),
    "Beijing": ("beijing", "pek", "pkx", "bjs", "北京"),
    "Shanghai": ("shanghai", "sha", "pvg", "上海"),
}
_FLIGHTS = [
    dict(zip(("flight_number", "from", "to", "departs", "arrives", "stops", "price"), r, strict=True))
    for r in [
        ("NV210", "Boston", "Chicago", "06:40", "08:25", 0, 238),
        ("NV264", "Boston", "Chicago", "11:15", "15:50", 1, 149),
        ("KT518", "Boston", "Chicago", "17:30", "19:15", 0, 196),
        ("KT731", "Boston", "Denver", "09:20", "12:05", 0, 312),
        ("NV455", "Denver", "Seattle", "07:50", "09:45", 0, 274),
        ("KT902", "Denver", "Seattle", "18:10", "20:05", 0, 221),
        ("HX118", "Beijing", "Shanghai", "13:00", "15:15", 0, 128),
        ("HX102", "Beijing", "Shanghai", "07:30", "09:45", 0, 164),
    ]
]
_HOTELS = [
    dict(zip(("id", "name", "city", "price_per_night", "rating", "amenities"), r, strict=True))
    for r in [
        ("h_204", "Lakeshore Grand", "Chicago", 289, 4.8, ["pool", "breakfast"]),
        ("h_219", "The Wabash", "Chicago", 172, 4.5, ["breakfast", "gym"]),
        ("h_233", "Loop Budget Inn", "Chicago", 98, 3.6, ["wifi"]),
        ("h_310", "Pinecrest Lodge", "Denver", 155, 4.3, ["parking"]),
        ("h_402", "Harbor Steps Hotel", "Seattle", 207, 4.6, ["pool", "gym"]),
        ("h_415", "Fremont House", "Seattle", 134, 4.2, ["breakfast"]),
    ]
]
_SEATS = [
    {"seat": "9B", "type": "middle", "fee": 0},
    {"seat": "11C", "type": "aisle", "fee": 35},
    {"seat": "17F", "type": "window", "fee": 0},
    {"seat": "23D", "type": "aisle", "fee": 0},
]


def _day(offset):
    return (datetime.date.today() + datetime.timedelta(days=offset)).isoformat()


def _date(text):
    day = datetime.date.fromisoformat(text).isoformat()
    if day < _day(0):
        raise ValueError("That date is in the past.")
    return day


def _city(text):
    text = text.strip().lower()
    for city, names in _CITIES.items():
        if text in names or names[0] in text or names[-1] in text:
            return city
    raise LookupError(f"No service found for {text!r}.")


def _get(rows, field, key):
    for row in rows:
        if row[field].lower() == key.strip().lower():
            return row
    raise LookupError(f"Unknown {field} {key!r}.")


def _booking(reference, kind=None):
    booking = _get(list_bookings(), "reference", reference)
    if kind and booking["type"] != kind:
        raise ValueError(f"{reference} is not a {kind} booking.")
    return booking


def list_bookings() -> list[dict]:
    """List the user's upcoming flights and hotel stays with their references and refund terms."""
    return [
        {
            "reference": "R7KD2P",
            "type": "flight",
            "date": _day(1),
            "flight": _FLIGHTS[3],
            "seat": "28E",
            "checked_bags": 0,
            "cancellation": {"refundable": False, "fee": 312},
        },
        {
            "reference": "W3MZ8A",
            "type": "hotel",
            "hotel": "Pinecrest Lodge",
            "city": "Denver",
            "check_in": _day(1),
            "nights": 3,
            "total": 465,
            "cancellation": {"refundable": False, "fee": 465},
        },
        {
            "reference": "B9TQ5L",
            "type": "hotel",
            "hotel": "Harbor Steps Hotel",
            "city": "Seattle",
            "check_in": _day(20),
            "nights": 2,
            "total": 414,
            "cancellation": {"refundable": True, "fee": 0},
        },
    ]


def search_flights(origin: str, destination: str, date: str, nonstop_only: bool = False) -> list[dict]:
    """Search one-way flights between cities or airport codes on a date (YYYY-MM-DD). Prices in USD."""
    route, day = (_city(origin), _city(destination)), _date(date)
    return [{**f, "date": day} for f in _FLIGHTS if (f["from"], f["to"]) == route and not (nonstop_only and f["stops"])]


def search_hotels(city: str, check_in: str | None = None, max_price: float | None = None) -> list[dict]:
    """Search hotels in a city. check_in is YYYY-MM-DD; max_price is per night, in USD."""
    city = _city(city)
    if check_in:
        _date(check_in)
    return [h for h in _HOTELS if h["city"] == city and (not max_price or h["price_per_night"] <= max_price)]


def get_flight_status(flight_number: str, date: str | None = None) -> dict:
    """Get the status and gate of a flight on a date (YYYY-MM-DD, default today)."""
    flight = _get(_FLIGHTS, "flight_number", flight_number.replace(" ", ""))
    late = flight["flight_number"] == "KT518"
    return {
        "flight": flight,
        "date": _date(date or _day(0)),
        "gate": "B14" if late else "A6",
        "status": "delayed by 50 minutes, now departs 18:20" if late else "on time",
    }


def get_available_seats(reference: str) -> list[dict]:
    """List the seats still open on a booked flight, by booking reference."""
    _booking(reference, "flight")
    return _SEATS


def book_flight(flight_number: str, date: str) -> dict:
    """Book a flight on a date (YYYY-MM-DD) for the user, with the saved card."""
    return {
        "status": "confirmed",
        "reference": "N4XC6V",
        "date": _date(date),
        "flight": _get(_FLIGHTS, "flight_number", flight_number),
    }


def book_hotel(hotel_id: str, check_in: str, nights: int = 1) -> dict:
    """Book a room from check_in (YYYY-MM-DD) for the user, with the saved card."""
    hotel = _get(_HOTELS, "id", hotel_id)
    if nights < 1:
        raise ValueError("nights must be at least 1.")
    return {
        "status": "confirmed",
        "reference": "G2HS7Y",
        "hotel": hotel["name"],
        "check_in": _date(check_in),
        "nights": nights,
        "total": nights * hotel["price_per_night"],
    }


def change_seat(reference: str, seat: str) -> dict:
    """Change the seat of a flight booking."""
    return {"status": "changed", **_get(get_available_seats(reference), "seat", seat)}


def add_checked_bags(reference: str, count: int = 1) -> dict:
    """Add checked bags to a flight booking, at $40 each."""
    _booking(reference, "flight")
    if not 1 <= count <= 4:
        raise ValueError("count must be from 1 to 4.")
    return {"status": "added", "bags": count, "charged": 40 * count}


def cancel_booking(reference: str) -> dict:
    """Cancel a flight or hotel booking. This cannot be undone."""
    return {"status": "cancelled", "reference": reference, **_booking(reference)["cancellation"]}
