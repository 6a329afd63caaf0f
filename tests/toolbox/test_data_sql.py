"""The `sql` tool on each engine. Postgres is a real one."""

import csv
import sqlite3
from contextlib import closing, suppress

import pytest
from programs import postgres_server
from serving import until

from surehand import Agent, Call, ToolError, UsageError, load_tool
from surehand.core.run import state_of
from surehand.events import CallFinished
from surehand.models import ScriptedModel
from surehand.store import Store

SHOP = """
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE orders(customer INTEGER REFERENCES customers(id), "Net total" REAL, state TEXT, day DATE);
INSERT INTO customers VALUES (1, 'Ada Lovelace', 'DE'), (2, '李雷', 'CN'), (3, 'O''Neil', 'IN');
INSERT INTO orders VALUES (1, 5, 'paid', '2031-05-04'), (2, 7.5, 'paid', '2031-06-01'), (2, 1, 'cancelled', NULL);
"""
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT {} FROM n"


def make_sqlite(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"BEGIN; {script}; COMMIT")
    return path


@pytest.fixture
def shop(tmp_path):
    return make_sqlite(tmp_path / "shop #1?.db", SHOP)


@pytest.fixture
def folder(shop, tmp_path):
    (folder := tmp_path / "tables").mkdir()
    with closing(sqlite3.connect(shop)) as connection:
        for table in ("customers", "orders"):
            cursor = connection.execute(f"SELECT * FROM {table}")
            with (folder / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([[column[0] for column in cursor.description], *cursor])
    return folder


@pytest.fixture(scope="module")
def postgres():
    import psycopg

    def connect():
        with suppress(psycopg.OperationalError):
            return psycopg.connect(f"{address}/postgres", autocommit=True)

    with postgres_server() as address:
        with until(connect) as connection:
            connection.execute(SHOP)
            connection.execute(
                """CREATE SCHEMA hr; CREATE TYPE grade AS ENUM ('junior', 'senior');
                CREATE TABLE hr."Staff"("FullName" text, level grade, pay numeric);
                INSERT INTO hr."Staff" VALUES ('Bo', 'senior', 10.50)"""
            )
        yield f"{address}/postgres"


@pytest.fixture(params=["shop", "folder", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def sql(database):
    return load_tool("sql", database=database)


def notes(run):
    return [message.text for message in run.messages if message.role == "note"]


def ask(question, tool, **options):
    return Agent(ScriptedModel(["Fine."]), tools=[tool]).run(question, **options)


def test_the_description_has_keys_values_and_dates(shop, monkeypatch):
    monkeypatch.setenv("SUREHAND_SQL", f"sqlite:///{shop}")
    assert load_tool("sql").description.splitlines()[1:] == [
        "customers(id INTEGER PRIMARY KEY, name TEXT, country TEXT)",
        "orders(customer INTEGER -> customers.id, \"Net total\" REAL, state TEXT 'cancelled'|'paid', "
        "day DATE '2031-05-04' to '2031-06-01')",
    ]


@pytest.mark.parametrize(
    "query",
    [
        "```sql\nSELECT sum(\"Net total\") FROM orders WHERE state = 'paid';\n```",
        "SELECT sum(net_total) FROM orders WHERE state = 'Paid'",
        'SELECT sum(o.NetTotal) FROM orders o WHERE o.state IN ("paid")',
        "SELECT sum(net_total) FROM orders WHERE day LIKE '2031-%'",
        "SELECT sum(net_total) FROM orders WHERE state = 'paid'}]",
        "SELECT sum(net_total) FROM orders WHERE state = 'paid';\"}",
        "SELECT sum(net_total) FROM orders WHERE state = 'paid'; This gives the sum.",
        "SELECT sum(net_total) FROM orders WHERE state LIKE '%PAID%'",
        "SELECT sum(CASE WHEN state <> 'CANCELLED' THEN net_total END) FROM orders",
    ],
)
def test_a_slip_with_one_reading_is_mended(sql, query):
    result = sql(query)
    assert result.rows == [[12.5]]
    assert sql(result.query).rows == [[12.5]]


def test_an_error_names_what_is_nearest(sql):
    with pytest.raises(ToolError, match=r"(?s)nearest column to totl is \"?Net.total.*'cancelled'\|'paid'"):
        sql('SELECT sum("totl") FROM orders')
    with pytest.raises(ToolError, match="Use customers in place of customer"):
        sql("SELECT name FROM customer")
    with pytest.raises(ToolError, match=r"For country itself, join customers\("):
        sql("SELECT country FROM orders")
    with pytest.raises(ToolError, match=r"(?is)syntax.*orders\("):
        sql("SELECT FROM WHERE orders")


def test_a_filter_that_matches_nothing_gives_no_confident_zero(sql):
    result = sql("SELECT count(*) FROM orders JOIN customers c ON c.id = customer WHERE c.country = 'Germany'")
    assert result.rows == [[0]] and result.doubtful
    assert result.for_model().startswith("No row has country = 'Germany'. Its values are 'CN'|'DE'|'IN'.")
    assert "The column country has" in sql("SELECT * FROM customers WHERE name = 'DE'").for_model()
    partly = sql("SELECT count(*) AS n FROM customers WHERE country IN ('CN', 'India')").for_model()
    assert partly["rows"] == [{"n": 1}] and "'India'" in partly["note"]
    assert "from '2031-05-04' to" in sql("SELECT count(*) FROM orders WHERE day > '2040-01-01'").note


def test_a_true_zero_stands(sql):
    assert sql("SELECT count(*) AS n FROM customers WHERE country = 'DE' AND name = '李雷'").for_model() == [{"n": 0}]


def test_limits(database):
    result = load_tool("sql", database=database, max_rows=2)(COUNTING.format(50, "i AS a, i AS b"))
    assert (result.rows, result.more, result.total) == ([[1, 1], [2, 2]], True, 50)
    assert "50 rows" in result.for_model()["note"]
    with pytest.raises(ToolError, match=r"stopped after 0\.1 s"):
        load_tool("sql", database=database, seconds=0.1)(COUNTING.format(10**9, "count(*)"))


def test_a_query_changes_nothing_and_reaches_no_other_file(sql, tmp_path, serve):
    (secret := tmp_path / "secret.csv").write_text("word\ns-31337\n")
    other = tmp_path / "other.db"
    server = serve(lambda request: (200, "word\ns-31337\n"))
    for query in [
        "DELETE FROM orders",
        "WITH x AS (SELECT 1) UPDATE orders SET state = ''",
        "WITH x AS (DELETE FROM orders RETURNING *) SELECT * FROM x",
        "SELECT 1; DROP TABLE orders",
        "SELECT 1; COMMIT; DROP TABLE orders",
        "SELECT * INTO copied FROM orders",
        "CREATE TEMP TABLE t(a INT)",
        "PRAGMA query_only = OFF",
        "SET enable_external_access = true",
        "SELECT * FROM enable_logging()",
        "LOAD 'missing'",
        "SELECT load_extension('missing')",
        "SELECT zeroblob(50000000)",
        f"ATTACH '{other}' AS other",
        f"VACUUM INTO '{other}'",
        f"COPY orders TO '{other}'",
        f"SELECT * FROM read_csv('{secret}')",
        f"SELECT * FROM '{secret}'",
        f"SELECT * FROM '{server.url}/a.csv'",
    ]:
        with pytest.raises(ToolError) as refusal:
            sql(query)
        assert "s-31337" not in str(refusal.value)
    assert sql("SELECT count(*) FROM orders WHERE state <> ''").rows == [[3]]
    assert not other.exists() and not server.requests


@pytest.mark.parametrize(
    "query",
    [
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT ('PG_VERSION'::text).PG_READ_FILE",
        "SELECT U&\"\\0070g_read_file\"('PG_VERSION')",
        "SELECT lo_import('PG_VERSION')",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
        "SELECT set_config('transaction_read_only', 'off', true)",
        "SELECT * FROM pg_hba_file_rules",
    ],
)
def test_a_postgres_superuser_is_held_to_the_tables(postgres, query):
    with pytest.raises(ToolError, match="not allowed"):
        load_tool("sql", database=postgres)(query)


def test_postgres_schemas_enums_and_capitals(postgres):
    sql = load_tool("sql", database=postgres)
    assert "customer INT4 -> customers.id" in sql.description
    assert """hr."Staff"("FullName" TEXT, level ENUM 'senior', pay NUMERIC)""" in sql.description
    assert sql("SELECT Staff.FullName, pay FROM Staff WHERE level = 'senior'").rows == [["Bo", 10.5]]
    with pytest.raises(ToolError, match="'senior'"):
        sql("SELECT pay FROM Staff WHERE level = 'Boss'")


def test_no_message_holds_the_password(postgres):
    for address in ("mysql://me:hunter2@127.0.0.1/shop", "postgresql://me:x@hunter2@127.0.0.1/shop"):
        with pytest.raises(UsageError) as refusal:
            load_tool("sql", database=address)
        assert "hunter2" not in str(refusal.value)
    with pytest.raises(ToolError, match="Cannot reach") as refusal:
        load_tool("sql", database=postgres.replace("test@", "me:hunter2@"))("SELECT 1")
    assert "hunter2" not in str(refusal.value)


def test_only_a_named_sqlite_file_is_written(shop, folder):
    writer = load_tool("sql", database=shop, write=True)
    assert writer.approval and writer("DELETE FROM orders WHERE customer = 2").rows == [[2]]
    with pytest.raises(ToolError, match="no such column"):
        writer("UPDATE orders SET net_total = 0")
    writer("CREATE TABLE notes(body)")
    with pytest.raises(ToolError, match="Use notes in place of note"):
        writer("SELECT * FROM note")
    for database in (None, folder):
        with pytest.raises(UsageError, match="Only a SQLite file"):
            load_tool("sql", database=database, write=True)


def test_a_missing_or_unsound_database(tmp_path):
    (tmp_path / "text.db").write_text("region,units\n" * 100)
    for name, cause in (("text.db", "not a database"), ("missing.db", "no database at"), ("a.csv", "no table's file")):
        with pytest.raises(ToolError, match=cause):
            load_tool("sql", database=tmp_path / name)("SELECT * FROM orders")
    with pytest.raises(ToolError, match="attach a CSV"):
        load_tool("sql")("SELECT 1")


def test_the_question_brings_the_values_that_resemble_its_words(sql):
    run = ask("What did lovelace ada and 李雷先生 have Cancelled in all?", sql)
    [note] = notes(run)
    assert note == "Stored values: customers.name = 'Ada Lovelace', orders.state = 'cancelled', customers.name = '李雷'"
    assert state_of(run).private
    unrelated = ask("Hello!", sql)
    assert not notes(unrelated) and not state_of(unrelated).private


def test_a_value_is_found_among_many(tmp_path):
    names = COUNTING.format(3000, "CASE i WHEN 3000 THEN 'Zeta Marine' ELSE 'Firm ' || i END AS name")
    sql = load_tool("sql", database=make_sqlite(tmp_path / "a.db", f"CREATE TABLE firms AS {names}"))
    assert notes(ask("Is zeta marine a client?", sql)) == ["Stored values: firms.name = 'Zeta Marine'"]
    assert "nearest values are 'Zeta Marine'" in sql("SELECT * FROM firms WHERE name = 'Zeta'").for_model()


def test_of_200_tables_those_that_matter_are_shown(tmp_path):
    others = "".join(f"CREATE TABLE audit_{n}(id INTEGER PRIMARY KEY, name TEXT, level INT);" for n in range(198))
    sql = load_tool("sql", database=make_sqlite(tmp_path / "a.db", others + SHOP))
    assert len(sql.description) < 3300 and "customers, orders" in sql.description
    [note] = notes(ask("How many orders were cancelled?", sql))
    assert [line.partition("(")[0] for line in note.splitlines()[1:-1]] == ["orders", "customers"]


def test_attached_files_are_described_once_and_a_stored_run_keeps_the_rows(folder, tmp_path):
    call = Call("sql", {"query": "SELECT day, net_total FROM 'orders.csv' WHERE state = 'Paid' ORDER BY 1"})
    agent = Agent(ScriptedModel([call, "Done.", "Yes."]), tools=["sql"], store=tmp_path / "runs.db")
    run = agent.run("What came in?", files=[folder / "orders.csv"])
    assert "orders(customer BIGINT, Net_total DOUBLE, state TEXT 'cancelled'|'paid'" in notes(run)[0]
    assert len(notes(agent.run("Sure?", after=run))) == 1
    [stored] = [
        event.call.result for event in Store(tmp_path / "runs.db").load(run.id).events if type(event) is CallFinished
    ]
    assert stored["rows"] == run.calls[0].result.rows == [["2031-05-04", 5.0], ["2031-06-01", 7.5]]
    assert stored["query"] == "SELECT day, net_total FROM \"orders\" WHERE state = 'paid' ORDER BY 1"


def test_a_query_goes_to_the_source_that_has_its_tables(shop, tmp_path):
    (goals := tmp_path / "goals.csv").write_text("country,goal\nDE,9\n")
    for tool, files in ((load_tool("sql", database=shop), [goals]), ("sql", [goals, shop])):
        calls = [Call("sql", {"query": f"SELECT count(*) FROM {table}"}) for table in ("goals", "customers")]
        run = Agent(ScriptedModel([*calls, "Done."]), tools=[tool]).run("How many?", files=files)
        assert [call.result.rows for call in run.calls] == [[[1]], [[3]]]


def test_a_key_is_not_followed_to_a_name_that_two_schemas_have(postgres):
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute("CREATE DATABASE twins")
    address = postgres.removesuffix("postgres") + "twins"
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute(
            """CREATE SCHEMA old; CREATE TABLE towns (id int PRIMARY KEY, name text);
            CREATE TABLE kennels (id int PRIMARY KEY, town_id int REFERENCES towns);
            CREATE TABLE old.kennels (id int PRIMARY KEY, town_id int REFERENCES towns);
            CREATE TABLE dogs (id int PRIMARY KEY, kennel_id int REFERENCES old.kennels)"""
        )
    call = Call("sql", {"query": "SELECT t.name FROM dogs d JOIN towns t ON d.town_id = t.id"})
    run = Agent(ScriptedModel([call, "Done."]), tools=[load_tool("sql", database=address)]).run("?")
    assert "town_id" in run.calls[0].error
