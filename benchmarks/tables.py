"""Ask the `sql` tool about a generated CSV file, and check its answers.

    python benchmarks/tables.py [--rows 1000000]

A question's time is that of a whole run with a scripted model: the briefing, the query and any hint. The peak memory
is that of the process, and includes reading the file. Unix only.
"""

import argparse
import csv
import datetime
import math
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from surehand import Agent, Call, load_tool
from surehand.models import ScriptedModel

COUNTRIES = ("DE", "FR", "CN", "US", "BR", "IN")
STATES = ("paid", "shipped", "cancelled")
QUESTIONS = {
    "sum": (
        "What did paid orders bring in 2030?",
        "SELECT sum(amount) FROM orders WHERE state = 'paid' AND year(day) = 2030",
    ),
    "groups": ("Who orders most?", "SELECT count(*) FROM orders GROUP BY customer ORDER BY 1 DESC LIMIT 1"),
    "other case": ("How many were Cancelled?", "SELECT count(*) FROM orders WHERE state = 'Cancelled'"),
    "no such value": ("And Custmer 77?", "SELECT count(*) FROM orders WHERE customer = 'Custmer 77'"),
}


def generate(path: Path, rows: int) -> dict[str, float]:
    """Write the file, and give the right answers."""
    rng = random.Random(0)
    days = [str(datetime.date(2029, 1, 1) + datetime.timedelta(n)) for n in range(1095)]
    customers: Counter[str] = Counter()
    paid = 0
    cancelled = 0
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "day", "customer", "country", "product", "quantity", "amount", "state"])
        for number in range(1, rows + 1):
            day = rng.choice(days)
            customer = f"Customer {rng.randrange(50_000)}"
            product = f"Product {rng.randrange(500)}"
            cents = rng.randrange(100, 500_000)
            state = rng.choice(STATES)
            writer.writerow([number, day, customer, rng.choice(COUNTRIES), product, number % 9, cents / 100, state])
            customers[customer] += 1
            cancelled += state == "cancelled"
            if state == "paid" and day.startswith("2030"):
                paid += cents
    return {"sum": paid / 100, "groups": max(customers.values()), "other case": cancelled, "no such value": 0}


@contextmanager
def timed(label: str) -> Iterator[None]:
    wall = time.perf_counter()
    cpu = time.process_time()
    yield
    print(f"{label:<16}{time.process_time() - cpu:6.2f} s of CPU {time.perf_counter() - wall:6.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "orders.csv")
        truth = generate(path, rows)
        print(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
        with timed("reading"):
            sql = load_tool("sql", database=path)
        for label, (question, query) in QUESTIONS.items():
            agent = Agent(ScriptedModel([Call("sql", {"query": query}), "Done."]), tools=[sql])
            with timed(label):
                [call] = agent.run(question).calls
            assert call.result and math.isclose(call.result.rows[0][0], truth[label]), call
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
