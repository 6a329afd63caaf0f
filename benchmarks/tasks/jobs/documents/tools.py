"""The papers of an invented holiday-cottage agency. Those of one kind differ only in their names and figures."""

import atexit
import random
import shutil
import tempfile
from pathlib import Path

from docx import Document

from surehand import load_tool, tool

# Each kind has a title, its sections, and the values from which each of its documents draws a figure of its own.
GUIDE = (
    "{name}: guest guide",
    {
        "Arrival": "Welcome to {name}. Check-in is from three in the afternoon. The key safe beside the back door "
        "opens with {code}. Please put the key back whenever you go out for the day.",
        "Charges": "We hold a damage deposit of €{deposit} and return it after the inspection. The final cleaning "
        "costs €{cleaning}. Dogs are welcome for €{dog} per stay, but may not go upstairs.",
        "Around the house": "The nearest shop is {shop} metres away, along the lane. Rubbish goes in the grey bin, "
        "and glass in the crate. Logs for the stove are in the shed.",
    },
    {
        "code": range(3000, 9999),
        "deposit": range(150, 500, 10),
        "cleaning": range(55, 110),
        "dog": range(15, 50),
        "shop": range(520, 990, 10),
    },
)
MANUAL = (
    "{name} hot tub: owner's manual",
    {
        "Filling": "The {name} holds {litres} litres. Fill it through the filter housing, so that no air stays in "
        "the pump. Never switch the heater on while the tub is empty.",
        "Care": "Rinse the filter weekly and replace it every {filter} days. Test the water before each use.",
        "Warranty": "The shell is covered for {shell} months and the pump for {pump} months, from the day of "
        "delivery. Frost damage is not covered.",
    },
    {"litres": range(820, 1900, 10), "filter": range(70, 130, 5), "shell": range(48, 69, 2), "pump": range(14, 40, 2)},
)
CONTRACT = (
    "Service agreement with {name}",
    {
        "Work": "{name} looks after the agency's cottages on request, and brings its own tools and materials.",
        "Prices": "Labour is charged at €{rate} per hour. A call-out on a Sunday or a public holiday costs an extra "
        "€{callout}. Invoices are due within {due} days.",
        "Ending the agreement": "Either side may end this agreement with {notice} days' written notice.",
    },
    {"rate": range(31, 60), "callout": range(100, 190, 5), "due": range(10, 30), "notice": range(60, 100, 3)},
)
TERMS = (
    "Booking terms for {name}",
    {
        "Scope": "These terms apply to stays in {name}, and replace those of earlier years.",
        "Payment": "Guests pay {advance}% of the rent when they book, and the rest before arrival.",
        "Cancelling and changing": "Cancellation is free until {free} days before arrival. Moving a booking to other "
        "dates costs €{change}.",
    },
    {"advance": range(15, 40, 5), "free": range(41, 60), "change": range(61, 90)},
)
CHINESE = (
    "{name}入住须知",
    {
        "费用": "{name}的押金为{deposit}元，退房检查后退还。加床每晚{bed}元，请提前告知管家。",
        "注意事项": "晚上十点以后请保持安静。室内禁止吸烟，垃圾请分类后放在院门外。",
    },
    {"deposit": range(300, 990, 10), "bed": range(60, 160, 5)},
)
COTTAGES = [
    f"{first} {second}"
    for first in ("Heronwick", "Bramblefen", "Ottermoor", "Larkhollow", "Thistlemere", "Wrenshaw")
    for second in ("Cottage", "Barn", "Lodge")
]
TUBS = [f"{make} {size}" for make in ("Vapora", "Tepidor") for size in ("Duo", "Duo Plus", "Grand", "Grand Plus")]
FIRMS = [f"{a} {b}" for a in ("Drossick", "Quelmar", "Yarnell-Voss") for b in ("Plumbing", "Roofing", "Gardens")]
KINDS = [
    ("guides", ".md", GUIDE, COTTAGES),
    ("manuals", ".html", MANUAL, TUBS),
    ("contracts", ".docx", CONTRACT, FIRMS),
    ("terms", ".txt", TERMS, ["2023", "2024", "2025", "2026"]),
    ("chinese", ".md", CHINESE, ["栖苇东院", "栖苇西院", "听荻东院", "听荻西院", "枕蒲东院", "枕蒲西院"]),
]


def save(path, title, sections):
    if path.suffix == ".docx":
        document = Document()
        document.add_heading(title, 1)
        for heading, text in sections.items():
            document.add_heading(heading, 2)
            document.add_paragraph(text)
        document.save(path)
        return
    top, section = {
        ".md": ("# {}\n", "\n## {}\n\n{}\n"),
        ".html": ("<!doctype html>\n<h1>{}</h1>\n", "<h2>{}</h2>\n<p>{}</p>\n"),
        ".txt": ("{}\n", "\n{}\n{}\n"),
    }[path.suffix]
    path.write_text(top.format(title) + "".join(section.format(*pair) for pair in sections.items()), encoding="utf-8")


def build(folder, rng):
    """Write the documents, and return the figures of each by its name."""
    facts = {}
    for subfolder, suffix, (title, sections, ranges), names in KINDS:
        (folder / subfolder).mkdir()
        drawn = {key: rng.sample(values, len(names)) for key, values in ranges.items()}
        for index, name in enumerate(names):
            facts[name] = {key: values[index] for key, values in drawn.items()}
            filled = {heading: text.format(name=name, **facts[name]) for heading, text in sections.items()}
            save(folder / subfolder / (name.lower().replace(" ", "-") + suffix), title.format(name=name), filled)
    return facts


FOLDER = Path(tempfile.mkdtemp(prefix="jobs-documents-"))
atexit.register(shutil.rmtree, FOLDER, ignore_errors=True)
FACTS = build(FOLDER, random.Random(6329))
# Keywords alone, so that a run needs no download and finds the same passages on every machine.
documents = tool(load_tool("documents", folder=str(FOLDER), embedding_model=None))
