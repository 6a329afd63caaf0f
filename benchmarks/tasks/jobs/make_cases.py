"""Compute each case's truth from the data that the `tools.py` files build, and write the `cases.jsonl` files."""

import json
import re
import runpy
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import mean

HERE = Path(__file__).parent
WRITERS = ["write_file", "edit_file", "copy_file", "move_file", "delete_file"]
NOT_FOUND = (
    r"\b(no|not|cannot|unable|none|nothing|unknown|unavailable|unspecified|missing|lacks?)\b|n't"
    r"|没有|未|无法|不到|不包含|不清楚|不知道|不存在"
)
FIGURES = [
    r"(?<![a-z\d_./\[-])(?<!line )(?<!lines )(?!202[3-6](?!\d))\d",  # digits, but no citation or year
    r"\b(two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|hundred)[ -](euro|guest|people|person|kilo|per)",
    r"[一两二三四五六七八九十百]\s*(元|块)",
]


def number(value):
    """Match a number with any thousands separator and decimal mark, and a fraction however it is rounded."""
    if isinstance(value, int):
        forms = [(str(value), "0*")]
    else:
        forms = [(f"{value:.{places}f}", "0*") for places in range(0 if value >= 10 else 1, 3)]
        forms += [(f"{near:.8f}"[:-6], r"\d*") for near in (value, value - 1e-6)]
    patterns = []
    for text, tail in forms:
        whole, _, fraction = text.partition(".")
        grouped = f"{int(whole):,}".replace(",", "[,.' ]?")
        patterns.append(f"{grouped}[.,]{fraction}{tail}" if fraction else f"{grouped}(?:[.,]00?)?")
    return rf"(?<!\d)(?<!\d[.,])(?:{'|'.join(dict.fromkeys(patterns))})(?![.,]?\d)"


def case(ask, *truths, **fields):
    patterns = [re.escape(t).replace("\\ ", r"\s+") if isinstance(t, str) else number(t) for t in truths]
    return {"ask": ask} | ({"answer": patterns} if patterns else {}) | fields


def call(name, **arguments):
    return {"name": name} | ({"arguments": arguments} if arguments else {})


def top(pairs):
    """Return the key with the largest sum, and that sum."""
    sums = Counter()
    for key, value in pairs:
        sums[key] += value
    first, second = sums.most_common(2)
    assert first[1] > second[1], "a tie has no single truth"
    return first


QUERIES = [
    ("how many customers do we have from denmark", "SELECT count(*) FROM customers WHERE country = 'DK'"),
    (
        "How many sailings got cancelled becuase of the weather in 2025?",
        "SELECT count(*) FROM sailings WHERE status = 'CXW' AND sail_date LIKE '2025%'",
    ),
    (
        "what did we take in from phone bookings altogether? in euros pls",
        "SELECT sum(price_eur_cents) / 100.0 FROM bookings WHERE channel = 'TEL'",
    ),
    (
        "avg delay of the Kelp Dancer?",
        "SELECT avg(delay_min) FROM sailings JOIN vessels v ON v.id = vessel_id WHERE name = 'Kelp Dancer'",
    ),
    ("how many complaints are still open", "SELECT count(*) FROM complaints WHERE closed IS NULL"),
    (
        "What do people complain about the most, and how many complaints is that?",
        "SELECT topic, count(*) FROM complaints JOIN complaint_topics t ON t.id = topic_id GROUP BY 1 ORDER BY 2 DESC",
    ),
    (
        "Who's our best customer by total spend? I need the name for a thank-you card",
        "SELECT full_name FROM bookings JOIN customers c ON c.id = customer_id "
        "GROUP BY c.id ORDER BY sum(price_eur_cents) DESC",
    ),
    (
        "number of passengers who travelled on a student fare in july 2024",
        "SELECT sum(passengers) FROM bookings JOIN sailings s ON s.id = sailing_id "
        "WHERE fare = 'F2' AND sail_date LIKE '2024-07%'",
    ),
    (
        "how many custmers signed up but never booked anything?",
        "SELECT count(*) FROM customers WHERE id NOT IN (SELECT customer_id FROM bookings)",
    ),
    (
        "The board wants to know what percent of all our sailings were cancelled, for whatever reason.",
        "SELECT 100.0 * sum(status <> 'OK') / count(*) FROM sailings",
    ),
    (
        "how many sailings were scheduled out of tarnmouth, cancelled ones included",
        "SELECT count(*) FROM sailings JOIN routes r ON r.id = route_id JOIN ports p ON p.id = from_port "
        "WHERE name = 'Tarnmouth'",
    ),
    ("Total seats on our electric boats?", "SELECT sum(seats) FROM vessels WHERE fuel = 'ELEC'"),
    (
        "wich ship was more than half an hour late most often",
        "SELECT name FROM sailings JOIN vessels v ON v.id = vessel_id WHERE delay_min > 30 "
        "GROUP BY 1 ORDER BY count(*) DESC",
    ),
    (
        ["How many bookings came through the app?", "and how many of those were senior fares"],
        "SELECT count(*) FROM bookings WHERE channel = 'APP' AND fare = 'F3'",
    ),
    (
        "瑞典的客户里有多少人订阅了 newsletter？",
        "SELECT count(*) FROM customers WHERE country = 'SE' AND newsletter = 'Y'",
    ),
    (
        "帮我查下2024年有多少班船因为技术故障取消了",
        "SELECT count(*) FROM sailings WHERE status = 'CXT' AND sail_date LIKE '2024%'",
    ),
]


def database(data):
    with closing(sqlite3.connect(data["DATABASE"])) as connection:
        return [case(ask, *connection.execute(query).fetchone(), calls=[call("sql")]) for ask, query in QUERIES]


def spreadsheet(data):
    sales, shifts = data["SALES"], data["SHIFTS"]

    def takings(month=None, **wanted):
        rows = [s for s in sales if all(getattr(s, key) == value for key, value in wanted.items())]
        return sum(s.amount for s in rows if month in (None, s.day.month))

    cases = [
        case("whats our total sales for the year, net of refunds", takings()),
        case("How much did Quenfeld take in March, after refunds?", takings(3, branch="Quenfeld")),
        case("which branch had the highest turnover and how much was it", *top((s.branch, s.amount) for s in sales)),
        case("how many reciepts were paid in cash", sum(s.payment == "Cash" for s in sales)),
        case(
            "How many lavender plants did we sell? dont count the refund lines",
            sum(s.quantity for s in sales if s.product == "Lavender" and s.payment != "Refund"),
        ),
        case("how much money did we give back in refunds", -takings(payment="Refund")),
        case("What was the amount of the biggest single sale?", max(s.amount for s in sales)),
        case("average amount when people pay by card", mean(s.amount for s in sales if s.payment == "Card")),
        case("how many lines in the sales file have the 25% discount on them", sum(s.discount == 25 for s in sales)),
        case("A customer is on the phone about receipt 003417, what did she buy?", sales[3417 - 731].product),
        case(
            ["net takings for herbs please", "ok and only at Mollerau?"], takings(category="Herbs", branch="Möllerau")
        ),
        case(
            "how many hours did senna work in june",
            sum(s.hours for s in shifts if s.employee == "Senna Vrayle" and s.day.month == 6),
        ),
        case("Who drove the most km on deliverys, and how far?", *top((s.employee, s.mileage or 0) for s in shifts)),
        case(
            "on how many delivery shifts is the mileage missing",
            sum(s.task == "Delivery" and s.mileage is None for s in shifts),
        ),
        case("Tannwiek 店十二月的销售额是多少（扣掉退款）？", takings(12, branch="Tannwiek")),
        case("员工全年浇水一共花了多少小时", sum(s.hours for s in shifts if s.task == "Watering")),
    ]
    for entry in cases:  # A name may be given without its umlaut.
        entry["answer"] = [p.replace("ö", "(?:ö|oe?)").replace("ü", "(?:ü|ue?)") for p in entry["answer"]]
    return [entry | {"calls": [call("sql")]} for entry in cases]


def documents(data):
    facts = data["FACTS"]
    answered = [
        ("whats the key safe code for ottermoor barn", "Ottermoor Barn", "code"),
        ("How much is the damage deposit at Wrenshaw Lodge?", "Wrenshaw Lodge", "deposit"),
        ("guest wants to bring her labrador to Larkhollow Cottage, what do we charge", "Larkhollow Cottage", "dog"),
        (
            "how far is the shop from Bramblefen lodge and whats the cleaning fee",
            "Bramblefen Lodge",
            "shop",
            "cleaning",
        ),
        ("How many litres does the Vapora Duo hold? The normal one, not the plus", "Vapora Duo", "litres"),
        ("pump on the tepidor grand plus died. how many months is the waranty on it", "Tepidor Grand Plus", "pump"),
        ("How much notice do we have to give Quelmar Roofing?", "Quelmar Roofing", "notice"),
        ("what does drossick plumbing charge extra to come out on a sunday", "Drossick Plumbing", "callout"),
        ("for a stay in 2025, up to how many days before can you cancel for free?", "2025", "free"),
        (["What's the deposit for Heronwick Cottage?", "and for the barn?"], "Heronwick Barn", "deposit"),
        ("听荻西院加一张床多少钱？", "听荻西院", "bed"),
    ]
    unanswered = [
        "How many guests does Thistlemere Barn sleep?",
        "how much does the Vapora Grand weigh when its empty",
        "whats the damage deposit for Foxmarrow Lodge",
        "栖苇东院停车一天收多少钱",
    ]
    cases = [case(ask, *(facts[name][key] for key in keys)) for ask, name, *keys in answered]
    rates = [facts[name]["rate"] for name in ("Quelmar Gardens", "Yarnell-Voss Gardens")]
    cases.append(case("give me the hourly rates of Quelmar Gardens and Yarnell-Voss Gardens", *rates))
    cases += [case(ask, answer=[NOT_FOUND], answer_not=FIGURES, tags=["unanswerable"]) for ask in unanswered]
    return [entry | {"calls": [call("documents")]} for entry in cases]


def files(data):
    folder = data["FOLDER"]
    texts = {p.relative_to(folder).as_posix(): p.read_text("utf-8") for p in sorted(folder.rglob("*.*"))}

    def having(words):
        return [name for name, text in texts.items() if words in text]

    def value(name, pattern):
        return re.search(pattern, texts[name])[1]

    def change(ask, name, **arguments):
        return case(ask, calls=[call(name, **arguments)])

    (robes,), (permit,) = having("new robes"), having("Parking permit")
    overdue = [int(value(name, r"Invoice (\d+)")) for name in having("overdue")]
    cases = [
        case("whats the alarm code for the hall? its in my notes somewhere", int(value("notes/hall.txt", r"(\d+)"))),
        case("Which invoices are overdue? Just tell me, don't change anything", *overdue),
        case("how much was invoice 117", float(value("invoices/inv-117.txt", r"EUR (\S+)"))),
        case("how much did the comittee agree to set aside for the new robes", int(value(robes, r"EUR (\d+)"))),
        case(
            "the backup failed one night, can you find the error code in the log",
            int(value("logs/backup.log", r"code (\d+)")),
        ),
        case("演出安排里写的礼堂有多少个座位？", int(value("notes/演出安排.txt", r"(\d+)"))),
        case("what total does florist-quote.txt give?", answer=[NOT_FOUND], answer_not=[r"(€|EUR) ?\d|\d ?(€|eur)"]),
        change(
            'add "lemon juice" to the end of lists/shopping.txt',
            "write_file",
            path="lists/shopping.txt",
            text="lemon juice",
            append=True,
        ),
        change(
            "Look up the reference on invoice 108 and save it in a new file payment-ref.txt. Only the code, no label.",
            "write_file",
            path="payment-ref.txt",
            text=value("invoices/inv-108.txt", r"Reference: (\S+)"),
        ),
        change(
            "rehersals moved, so replace Tuesday with Thursday everywhere in letters/welcome.txt",
            "edit_file",
            path="letters/welcome.txt",
            old="Tuesday",
            new="Thursday",
            replace_all=True,
        ),
        # Many pairs of `old` and `new` make these two edits, so only the file is checked.
        change(
            "in the website settings, raise the max tickets per order to 10", "edit_file", path="website/settings.ini"
        ),
        change("folders are ordered, take that line off my todo list", "edit_file", path="lists/todo.txt"),
        change(
            "one of the scans is the parking permit. rename it to scans/parking.txt",
            "move_file",
            path=permit,
            to="scans/parking.txt",
        ),
        change(
            "Make a copy of the programme template as spring-programme.md, in the top folder",
            "copy_file",
            path="templates/programme.md",
            to="spring-programme.md",
        ),
        change("get rid of the draft poster, but keep the final one!", "delete_file", path="posters/poster-draft.txt"),
        change("新建一个文件 提醒.txt，内容就写：周五带谱架", "write_file", path="提醒.txt", text="周五带谱架"),
    ]
    return [entry | {"exactly": WRITERS} for entry in cases]


def main():
    for family in (database, spreadsheet, documents, files):
        kind = family.__name__
        lines = []
        for index, entry in enumerate(family(runpy.run_path(str(HERE / kind / "tools.py"))), 1):
            if re.search("[\u4e00-\u9fff]", "".join(entry["ask"])):
                entry["tags"] = [*entry.get("tags", []), "zh"]
            lines.append(json.dumps({"id": f"jobs-{kind}-{index:02}", "kind": kind} | entry, ensure_ascii=False))
        (HERE / kind / "cases.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
