"""The folder of an invented choir's secretary. Each case that writes has files of its own."""

import atexit
import random
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

from surehand import load_tool, tool

MEMBERS = [
    f"{a} {b}" for a in ("Ysolde", "Brannic", "Tevra", "Orlen", "Nimue") for b in ("Skarnby", "Vellisk", "Quorr")
]
SUPPLIERS = ["Drumlick Print", "Osterwen Hall", "Fennmar Coaches", "Quavery Sheet Music"]
TOPICS = ["new robes", "the summer picnic", "ticket prices", "a spring tour", "the raffle", "a youth section"]


def records(rng):
    """Return the files that cases only read."""
    files = {}
    unpaid = rng.sample(range(101, 125), 3)
    for number, amount in enumerate(rng.sample(range(14000, 98000, 5), 24), 101):
        files[f"invoices/inv-{number}.txt"] = (
            f"Invoice {number}\nFrom: {rng.choice(SUPPLIERS)}\nAmount: EUR {amount / 100:.2f}\n"
            f"Reference: KW{rng.randrange(10000, 99999)}\nStatus: {'overdue' if number in unpaid else 'paid'}\n"
        )
    for month, topic in enumerate(rng.sample(TOPICS, 6), 1):
        files[f"minutes/2025-{month:02}-11.md"] = (
            f"# Committee meeting\n\nChair: {rng.choice(MEMBERS)}\n\nWe talked about {topic}.\n"
            f"It was agreed to set aside EUR {rng.randrange(210, 900, 5)} for this.\n"
        )
    files["members.csv"] = "name,voice,locker\n" + "".join(
        f"{name},{rng.choice(['soprano', 'alto', 'tenor', 'bass'])},{locker}\n"
        for name, locker in zip(MEMBERS, rng.sample(range(200, 400), len(MEMBERS)), strict=True)
    )
    failed = rng.randrange(170, 220)
    files["logs/backup.log"] = "".join(
        f"{date(2025, 1, 1) + timedelta(n)} 02:00 "
        + (f"ERROR backup failed with code {rng.randrange(4000, 4999)}\n" if n == failed else "INFO backup finished\n")
        for n in range(240)
    )
    files["notes/hall.txt"] = f"Rehearsal hall\nAlarm code: {rng.randrange(3000, 9999)}\nStack the chairs afterwards.\n"
    files["notes/演出安排.txt"] = f"秋季音乐会\n地点：栖苇礼堂\n座位数：{rng.randrange(310, 480)}\n请提前一小时到场。\n"
    return files


def drafts(rng):
    """Return the files that cases change, and their neighbours."""
    files = {
        "lists/shopping.txt": "tea bags\npaper cups\nbiscuits\n",
        "lists/shopping-last-year.txt": "tea bags\nnapkins\n",
        "lists/todo.txt": "- book the piano tuner\n- order more folders\n- wash the tablecloths\n",
        "website/settings.ini": "[site]\ntitle = Our choir\nmax_upload_mb = 20\n\n[tickets]\nmax_per_order = 6\n",
        "letters/welcome.txt": "Welcome!\n\nWe rehearse every Tuesday.\nCome early on your first Tuesday.\n",
        "templates/programme.md": "# Programme\n\nFirst half\n\nInterval\n\nSecond half\n",
        "posters/poster-draft.txt": "Winter concert\nDoors open at seven.\n",
        "posters/poster-final.txt": "Winter concert\nDoors open at half past six.\n",
    }
    subjects = ["Insurance certificate", "Parking permit", "Fire drill plan", "Music licence"]
    for number, subject in enumerate(rng.sample(subjects, 4), 41):
        files[f"scans/scan00{number}.txt"] = f"{subject}\nKeep this page with the choir's papers.\n"
    return files


def build(folder, rng):
    for name, text in (records(rng) | drafts(rng)).items():
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")


FOLDER = Path(tempfile.mkdtemp(prefix="jobs-files-"))
atexit.register(shutil.rmtree, FOLDER, ignore_errors=True)
build(FOLDER, random.Random(7451))
list_files = tool(load_tool("list_files", folder=str(FOLDER)))
read_file = tool(load_tool("read_file", folder=str(FOLDER)))
search_files = tool(load_tool("search_files", folder=str(FOLDER)))
write_file = tool(load_tool("write_file", folder=str(FOLDER), approval=None))
edit_file = tool(load_tool("edit_file", folder=str(FOLDER), approval=None))
copy_file = tool(load_tool("copy_file", folder=str(FOLDER), approval=None))
move_file = tool(load_tool("move_file", folder=str(FOLDER), approval=None))
delete_file = tool(load_tool("delete_file", folder=str(FOLDER), approval=None))
