"""A table as people save it gives the same rows as a clean one, or a message that names the cause."""

import datetime

import duckdb
import openpyxl
import pytest
import xlwt

from surehand import ToolError, load_tool

CLEAN = "city,amount,day\n北京市海淀区,1234.5,2031-05-14\n上海市浦东新区,-20,2031-06-01\n广州市天河区,,2031-06-02\n"
ROWS = [
    ["北京市海淀区", 1234.5, "2031-05-14"],
    ["上海市浦东新区", -20, "2031-06-01"],
    ["广州市天河区", None, "2031-06-02"],
]
GERMAN = CLEAN.replace(",", ";").replace("1234.5", "1.234,50 €")


def dated(*days):
    return CLEAN.replace("2031-05-14", days[0]).replace("2031-06-01", days[1]).replace("2031-06-02", days[2])


SAVED = {
    "clean": CLEAN,
    "gbk": CLEAN.encode("gbk"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "bom": CLEAN.replace("city", '"city"').encode("utf-8-sig"),
    "decimal commas": f"sep=;\n{GERMAN}",
    "accounting": CLEAN.replace("1234.5", '"$1,234.50"').replace("-20", "($20.00)").replace(",,", ",N/A,"),
    "titles": f"Sales 2031,,\n,,\n{CLEAN}",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "spare cells": CLEAN.replace("\n", ",,\n").replace(",", " , "),
    "repeated header": CLEAN.replace("-14\n", "-14\ncity,amount,day\n"),
    "total": f"{CLEAN}合计,1214.5,\n\nSource: the till\n",
    "units": CLEAN.replace("day\n", "day\n,(元),[date]\n"),
    "bare total": f"{CLEAN},1214.5,\n",
    "day first": dated("14/05/31", "01/06/31", "02/06/31"),
    "month first": dated("5/14/2031", "6/1/2031", "6/2/2031"),
    "dotted": dated("14.05.2031", "01.06.2031", "02.06.2031"),
    "chinese": dated("2031年5月14日", "2031年6月1日", "2031年6月2日"),
}


@pytest.fixture
def table(tmp_path):
    def load(content, name="sales.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_tool("sql", database=tmp_path / name)

    return load


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_table_gives_the_clean_rows(table, form):
    result = table(SAVED[form])("SELECT * FROM sales")
    assert (result.columns, result.rows) == (["city", "amount", "day"], ROWS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\nx;1.234\ny;2.500\n", "thousands or for decimals"),
        ("a;b\nx;1.5\ny;2,5\n", "mixes decimal points and commas"),
        ("a,b\nx,01/02/2031\ny,03/04/2031\n", "day or the month"),
        ("a,b\nx,1\ny,2,5\n", "Row 3 has 3 cells"),
        ('a,b\n"x,1\ny,2\n', "stray quote"),
        ("x,1\ny,2\n", "in place of a name"),
        ("", "is empty"),
        (bytes(range(256)), "not text"),
    ],
)
def test_what_cannot_be_read_names_its_cause(table, content, cause):
    with pytest.raises(ToolError, match=cause):
        table(content)("SELECT max(b) FROM sales")


def test_codes_stay_text_and_names_need_no_quotes(table):
    sql = table(
        "Zip code,Rate %,size,order,order\n01067,5%,1,a,b\n80331,7.5%,2,Total,d\n10115,1%,XL,e,f\n", "2031 Q1.csv"
    )
    result = sql("SELECT * FROM _2031_Q1")
    assert result.columns == ["Zip_code", "Rate_pct", "size", "order", "order_2"]
    assert result.rows[1] == ["80331", 7.5, "2", "Total", "d"]
    assert "cells like 'XL'" in sql("SELECT max(size) FROM _2031_Q1").note


def test_each_visible_sheet_is_a_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "North"
    dates = [[city, amount, datetime.date.fromisoformat(day)] for city, amount, day in ROWS]
    for row in [["Sales"], [], ["city", "amount", "day"], *dates, ["Total", 1214.5]]:
        book.active.append(row)
    teams = book.create_sheet("Teams")
    for row in [["team", "name", "age"], ["red", "Al", 30], [None, "Bo", 40]]:
        teams.append(row)
    teams.merge_cells("A2:A3")
    book.create_sheet("Empty")
    book.create_sheet("Hidden").append(["a", "b"])
    book["Hidden"].sheet_state = "hidden"
    book.save(tmp_path / "year.xlsx")
    sql = load_tool("sql", database=tmp_path / "year.xlsx")
    assert [line.partition("(")[0] for line in sql.description.splitlines()[1:]] == ["year_North", "year_Teams"]
    assert sql("SELECT * FROM North").rows == ROWS
    assert sql("SELECT team, sum(age) FROM year_Teams GROUP BY team").rows == [["red", 70]]


def test_a_folder_of_formats_survives_a_broken_file(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for row, cells in enumerate([["item", "price"], ["pen", 2.5]]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "prices.xls")
    duckdb.sql("SELECT 'pen' AS item, 4 AS \"in stock\"").write_parquet(str(tmp_path / "stock [1].parquet"))
    (tmp_path / "broken.xlsx").write_text("no workbook")
    sql = load_tool("sql", database=tmp_path)
    assert sql("SELECT price * in_stock FROM prices JOIN stock_1 USING (item)").rows == [[10]]
    with pytest.raises(ToolError, match=r"Cannot read broken\.xlsx"):
        sql("SELECT * FROM broken")


def test_no_break_spaces_are_spaces_and_a_star_brings_the_remarks(table):
    result = table("a;b\nAda\xa0Li;1.234\n")("SELECT * FROM sales WHERE a = 'Ada Li'")
    assert result.rows == [["Ada Li", "1.234"]] and "thousands" in result.note


def test_a_changed_file_is_read_again(table, tmp_path):
    sql = table("a,b\nx,0.1\ny,0.2\n")
    assert sql("SELECT sum(b) AS b FROM sales").for_model() == [{"b": 0.3}]
    (tmp_path / "sales.csv").write_text("a,b\nx,5\n")
    assert sql("SELECT sum(b) FROM sales").rows == [[5]]
    with pytest.raises(ToolError, match="zero"):
        sql("SELECT b / 0 FROM sales")
