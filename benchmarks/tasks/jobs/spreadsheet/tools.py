"""Two files of an invented plant nursery: a till's CSV export, and a workbook of hours kept by hand."""

import atexit
import random
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from openpyxl import Workbook

from surehand import load_tool, tool

PRODUCTS = {
    "Apple tree": ("Trees", 4250),
    "Olive tree": ("Trees", 18900),
    "Japanese maple": ("Trees", 7450),
    "Lavender": ("Perennials", 590),
    "Hosta": ("Perennials", 840),
    "Peony": ("Perennials", 1690),
    "Basil": ("Herbs", 290),
    "Rosemary": ("Herbs", 450),
    "Lemon thyme": ("Herbs", 380),
    "Compost 40 l": ("Supplies", 790),
    "Bark mulch": ("Supplies", 650),
    "Clay pot, large": ("Supplies", 2390),
    "Pruning shears": ("Tools", 2750),
    "Watering can": ("Tools", 1450),
}
BRANCHES = ["Möllerau", "Quenfeld", "Ostrabrück", "Tannwiek"]
STAFF = ["Ilvane Drosk", "Torbec Hulmar", "Senna Vrayle", "Odrin Quelby", "Maren Thrusk", "Pell Yarrowick"]


class Sale(NamedTuple):
    day: date
    branch: str
    product: str
    category: str
    quantity: int
    discount: int
    amount: float
    payment: str


class Shift(NamedTuple):
    day: date
    employee: str
    task: str
    hours: float
    mileage: int | None


def days(rng, count):
    return sorted(date(2025, 1, 2) + timedelta(rng.randrange(363)) for _ in range(count))


def sales(rng):
    for day in days(rng, 5200):
        product = rng.choice(list(PRODUCTS))
        category, cents = PRODUCTS[product]
        quantity = rng.randint(10, 60) if rng.random() < 0.03 else rng.randint(1, 5)
        discount = rng.choice([0, 0, 0, 0, 5, 10, 25])
        payment = rng.choices(["Card", "Cash", "Invoice", "Refund"], [55, 28, 13, 4])[0]
        amount = cents * quantity * (100 - discount) // 100 / (-100 if payment == "Refund" else 100)
        yield Sale(day, rng.choice(BRANCHES), product, category, quantity, discount, amount, payment)


def shifts(rng):
    for day in days(rng, 1500):
        task = rng.choice(["Potting", "Watering", "Till", "Delivery", "Stocktaking"])
        mileage = rng.randint(8, 120) if task == "Delivery" and rng.random() < 0.9 else None
        yield Shift(day, rng.choice(STAFF), task, rng.randint(4, 20) / 4, mileage)


def euros(amount):
    return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))


def save_sales(path, rows):
    header = "Receipt no.;Date;Branch;Product;Category;Qty;Discount %;Amount (incl. VAT);Payment"
    lines = ["Till export, all branches;;;;;;;;", "Period: 01.01.2025 - 31.12.2025;;;;;;;;", ";;;;;;;;"]
    for number, row in enumerate(rows):
        if number % 2000 == 0:
            lines.append(header)
        lines.append(
            f"{number + 731:06};{row.day:%d.%m.%Y};{row.branch};{row.product};{row.category};"
            f"{row.quantity};{row.discount}%;{euros(row.amount)};{row.payment}"
        )
    lines += [";;;;;;;;", f"Total;;;;;{sum(r.quantity for r in rows)};;{euros(sum(r.amount for r in rows))};"]
    path.write_text("\n".join(lines) + "\n", encoding="cp1252", newline="\r\n")


def save_shifts(path, rows):
    book = Workbook()
    sheet = book.active
    sheet.title = "Hours"
    sheet.append(["Staff hours 2025 (please fill in every Friday)"])
    sheet.merge_cells("A1:E1")
    sheet.append([])
    sheet.append(["Date", "Employee", "Task", "Hours worked", "Mileage (km)"])
    for row in rows:
        sheet.append([*row[:4], row.mileage or ("N/A" if row.task == "Delivery" else None)])
    sheet.append(["TOTAL", None, None, sum(r.hours for r in rows), sum(r.mileage or 0 for r in rows)])
    book.save(path)


FOLDER = Path(tempfile.mkdtemp(prefix="jobs-spreadsheet-"))
atexit.register(shutil.rmtree, FOLDER, ignore_errors=True)
SALES = list(sales(random.Random(5213)))
SHIFTS = list(shifts(random.Random(5214)))
save_sales(FOLDER / "Sales 2025 (final).csv", SALES)
save_shifts(FOLDER / "staff hours.xlsx", SHIFTS)
sql = tool(load_tool("sql", database=str(FOLDER)))
