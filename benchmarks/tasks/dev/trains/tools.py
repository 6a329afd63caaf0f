"""A regional railway."""

import datetime
from typing import Literal

_STATIONS = {"ashby": "ASB", "corwick": "CWK", "dunmere": "DNM"}
_ROUTES = {
    ("ASB", "CWK"): [("R412", "07:48"), ("R436", "13:25")],
    ("CWK", "DNM"): [("R705", "09:17"), ("R731", "18:52")],
    ("DNM", "ASB"): [("R958", "11:36")],
}
# Second-class fare, first-class fare, platform, minutes late.
_TRAINS = {
    "R412": (18.4, 31.6, "4B", 0),
    "R436": (14.9, 27.3, "2A", 35),
    "R705": (22.7, 39.8, "6C", 12),
    "R731": (26.2, 44.5, "1A", 0),
    "R958": (33.5, 58.6, "3B", 47),
}


def _code(station: str) -> str:
    return _STATIONS.get(station.strip().lower(), station.strip().upper())


def _bad_date(date: str) -> bool:
    try:
        datetime.date.fromisoformat(date)
    except ValueError:
        return True
    return False


def timetable(origin: str, destination: str) -> dict:
    """List the daily trains between two stations.

    :param origin: station name or code
    :param destination: station name or code
    """
    trains = _ROUTES.get((_code(origin), _code(destination)))
    if not trains:
        return {"error": f"No route from {origin} to {destination}."}
    return {"trains": [{"service": number, "departs": time} for number, time in trains]}


def live_status(train_no: str) -> dict:
    """Report a train's platform and delay today.

    :param train_no: the train's number
    """
    train = _TRAINS.get(train_no.strip().upper())
    if not train:
        return {"error": f"Unknown train {train_no}."}
    return {"platform": train[2], "minutes_late": train[3]}


def quote_fare(train_no: str, travel_class: Literal["first", "second"] = "second") -> dict:
    """Quote the price of one ticket.

    :param train_no: the train's number
    :param travel_class: class of travel
    """
    train = _TRAINS.get(train_no.strip().upper())
    if not train:
        return {"error": f"Unknown train {train_no}."}
    return {"class": travel_class, "eur": train[1] if travel_class == "first" else train[0]}


def book_ticket(train_no: str, date: str, travel_class: Literal["first", "second"] = "second") -> dict:
    """Buy one ticket.

    :param train_no: the train's number
    :param date: day of travel, YYYY-MM-DD
    :param travel_class: class of travel
    """
    number = train_no.strip().upper()
    if number not in _TRAINS:
        return {"error": f"Unknown train {train_no}."}
    if _bad_date(date):
        return {"error": "The date must be YYYY-MM-DD."}
    return {"booked": number, "class": travel_class, "reference": f"QT{int(number[1:]) * 13}"}
