import sqlite3
from contextlib import closing

import pytest

from surehand import Agent, Call, load_tool
from surehand.models import ScriptedModel

KENNELS = """
CREATE TABLE towns (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE kennels (id INTEGER PRIMARY KEY, keeper TEXT, town_id INTEGER REFERENCES towns(id));
CREATE TABLE dogs (id INTEGER PRIMARY KEY, kilos INTEGER, kennel_id INTEGER REFERENCES kennels);
INSERT INTO towns VALUES (1, 'Alta'), (2, 'Vik');
INSERT INTO kennels VALUES (1, 'Ida', 2), (2, 'Per', 1);
INSERT INTO dogs VALUES (1, 20, 1), (2, 25, 1), (3, 30, 2), (4, 9, NULL);
"""


@pytest.fixture
def ask(tmp_path):
    with closing(sqlite3.connect(tmp_path / "kennels.db")) as database:
        database.executescript(KENNELS)
    sql = load_tool("sql", database=tmp_path / "kennels.db")
    return lambda query: Agent(ScriptedModel([Call("sql", {"query": query}), "Done."]), tools=[sql]).run("?").calls[0]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT d.keeper FROM dogs d JOIN kennels k ON d.kennel_id = k.id WHERE d.kilos = 30", [["Per"]]),
        (
            "SELECT t.name, SUM(d.kilos) FROM dogs d JOIN towns t ON d.town_id = t.id GROUP BY 1 ORDER BY 1",
            [["Alta", 30], ["Vik", 45]],
        ),
        ("SELECT COUNT(*), COUNT(t.id) FROM dogs d LEFT JOIN towns t ON d.town_id = t.id", [[4, 3]]),
    ],
)
def test_a_column_of_the_wrong_table_is_found_by_the_keys(ask, query, rows):
    assert [list(row) for row in ask(query).result.rows] == rows


@pytest.mark.parametrize(
    "query",
    [
        "SELECT k.name FROM kennels k JOIN towns t ON k.town_id = t.id WHERE t.name = 'Vik'",  # it may mean the keeper
        "SELECT d.keeper FROM dogs d",
        "SELECT k.name FROM kennels k JOIN towns t ON k.town_id = t.id WHERE name = 'Vik'",
        "SELECT k.name FROM kennels k JOIN towns t ON k.town_id = t.id AND t.name = 'Vik'",
        "SELECT k.name, * FROM kennels k JOIN towns t ON k.town_id = t.id",
        "SELECT k.name FROM kennels k JOIN towns t ON k.town_id = t.id WHERE (SELECT t.name) = 'Vik'",
        "SELECT k.keeper FROM dogs d JOIN kennels k ON d.town_id = k.id",  # that key points to the towns
        "SELECT t.id FROM dogs d JOIN towns t ON d.town_id = t.name",
        "SELECT t.name FROM towns t JOIN dogs d ON t.kilos = d.kilos",
    ],
)
def test_a_column_with_another_reading_stays_an_error(ask, query):
    assert "no such column" in ask(query).error
