"""The booking database of an invented ferry line."""

import atexit
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from surehand import load_tool, tool

SCHEMA = """
CREATE TABLE ports(id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE vessels(id INTEGER PRIMARY KEY, name TEXT, fuel TEXT, seats INTEGER);
CREATE TABLE routes(id INTEGER PRIMARY KEY, from_port INTEGER REFERENCES ports(id),
    to_port INTEGER REFERENCES ports(id), distance_km INTEGER);
CREATE TABLE sailing_statuses(code TEXT PRIMARY KEY, meaning TEXT);
CREATE TABLE sailings(id INTEGER PRIMARY KEY, route_id INTEGER REFERENCES routes(id),
    vessel_id INTEGER REFERENCES vessels(id), sail_date DATE, status TEXT REFERENCES sailing_statuses(code),
    delay_min INTEGER);
CREATE TABLE customers(id INTEGER PRIMARY KEY, full_name TEXT, country TEXT, joined DATE, newsletter TEXT);
CREATE TABLE fares(code TEXT PRIMARY KEY, label TEXT);
CREATE TABLE bookings(id INTEGER PRIMARY KEY, sailing_id INTEGER REFERENCES sailings(id),
    customer_id INTEGER REFERENCES customers(id), fare TEXT REFERENCES fares(code), channel TEXT,
    passengers INTEGER, price_eur_cents INTEGER);
CREATE TABLE complaint_topics(id INTEGER PRIMARY KEY, topic TEXT);
CREATE TABLE complaints(id INTEGER PRIMARY KEY, booking_id INTEGER REFERENCES bookings(id),
    topic_id INTEGER REFERENCES complaint_topics(id), opened DATE, closed DATE);
"""
PORTS = ["Askerholt", "Brimsavik", "Dunmarrow", "Eldersund", "Fennock", "Hallowick", "Orrinsay", "Tarnmouth"]
VESSELS = ["Grey Petrel", "Salt Lantern", "Morning Tern", "Kelp Dancer", "Slow Comet", "Amber Skua", "Tide Weaver"]
STATUSES = {"OK": "sailed", "CXW": "cancelled for weather", "CXT": "cancelled for a technical fault"}
FARES = {"F1": "Standard", "F2": "Student", "F3": "Senior", "F4": "Island resident", "F5": "Flexible"}
TOPICS = ["Late arrival", "Lost luggage", "Dirty cabin", "Food", "Rude staff", "Wrong charge"]


def names(rng, count):
    first = [a + b for a in ("Al", "Bre", "Cor", "Del", "Es", "Fen", "Ior", "Mar") for b in ("vina", "dric", "wen")]
    stems = ("Ost", "Quill", "Tarn", "Vell", "Wrax", "Yarl", "Zell", "Brum", "Drask", "Hulm", "Skarn", "Thrum")
    ends = ("avik", "enby", "orne", "isk", "erholt", "umar", "ewick", "ondal", "ivane", "agate", "ery", "oss")
    return rng.sample([f"{given} {stem}{end}" for given in first for stem in stems for end in ends], count)


def tables(rng):
    def day(start, span):
        return str(date.fromisoformat(start) + timedelta(rng.randrange(span)))

    pairs = rng.sample([(a, b) for a in range(1, 9) for b in range(1, 9) if a != b], 18)
    sailings, customers, bookings, complaints = [], [], [], []
    for number in range(1, 6001):
        status = rng.choices(list(STATUSES), [88, 8, 4])[0]
        vessel = rng.randint(1, 7)
        delay = int(rng.expovariate(1 / (8 + vessel * 5 % 7 * 3))) if status == "OK" else None
        sailings.append((number, rng.randint(1, 18), vessel, day("2024-01-01", 731), status, delay))
    for number, name in enumerate(names(rng, 3000), 1):
        country = rng.choice(["NO", "SE", "DK", "DE", "NL", "GB", "FI"])
        customers.append((number, name, country, day("2019-01-01", 1826), rng.choice("YNN")))
    sailed = [row for row in sailings if row[4] == "OK"]
    for number in range(1, 32001):
        sailing, people = rng.choice(sailed), rng.choice([1, 1, 1, 2, 2, 3, 4])
        fare, channel = rng.choice(["F1", "F1", *FARES]), rng.choice(["WEB", "WEB", "APP", "APP", "TEL", "DESK"])
        price = people * rng.randrange(1200, 6500, 5)
        bookings.append((number, sailing[0], rng.randint(1, 2760), fare, channel, people, price))
        if rng.random() < 0.05:
            opened = day(sailing[3], 5)
            closed = day(opened, 40) if rng.random() < 0.8 else None
            topic = rng.choices(range(1, 7), [4, 3, 2, 2, 1, 6])[0]
            complaints.append((len(complaints) + 1, number, topic, opened, closed))
    fuels = ["DSL", "ELEC", "DSL", "LNG", "ELEC", "DSL", "LNG"]
    return {
        "ports": list(enumerate(PORTS, 1)),
        "vessels": [(n + 1, name, fuels[n], rng.randrange(120, 600, 4)) for n, name in enumerate(VESSELS)],
        "routes": [(n, *pair, rng.randint(9, 140)) for n, pair in enumerate(pairs, 1)],
        "sailing_statuses": list(STATUSES.items()),
        "sailings": sailings,
        "customers": customers,
        "fares": list(FARES.items()),
        "bookings": bookings,
        "complaint_topics": list(enumerate(TOPICS, 1)),
        "complaints": complaints,
    }


def build(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
        for table, rows in tables(random.Random(4107)).items():
            connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        connection.commit()


FOLDER = Path(tempfile.mkdtemp(prefix="jobs-database-"))
atexit.register(shutil.rmtree, FOLDER, ignore_errors=True)
DATABASE = FOLDER / "ferries.db"
build(DATABASE)
sql = tool(load_tool("sql", database=str(DATABASE)))
