"""CSV files as spreadsheets save them give the right sum in the `python` tool, or an error that names the cause."""

import pytest

from surehand import Context, File, ToolError, load_tool

GERMAN = "item;amount;units\nDesk;1.234,50;1\nChair;2.100,00;4\n"
RIGHT = {
    "trailing commas": ("item,amount,units\nDesk,1234.5,1,\nChair,2100,4,\n", "utf-8", ""),
    "two trailing commas": ("item,amount,units\nDesk,1234.5,1,,\nChair,2100,4,,\n", "utf-8", ""),
    "trailing commas, index": ("item,amount,units\nDesk,1234.5,1,\nChair,2100,4,\n", "utf-8", ", index_col=0"),
    "trailing commas, all rows": ("item,amount,units,\nDesk,1234.5,1,\nChair,2100,4,\n", "utf-8", ""),
    "row names": ("amount,units\nDesk,1234.5,1\nChair,2100,4\n", "utf-8", ", index_col=0"),
    "unnamed index": (",amount\nDesk,1234.5\nChair,2100\n", "utf-8", ""),
    "german": (GERMAN, "utf-8-sig", ""),
    "sep given": (GERMAN, "utf-8", ", sep=';'"),
    "decimal given": (GERMAN, "utf-8", ", sep=';', decimal=','"),
    "all given": (GERMAN, "utf-8", ", delimiter=';', decimal=',', thousands='.'"),
    "wrong thousands given": ("item;amount\nDesk;1234,5\nChair;2100\n", "utf-8", ", thousands=','"),
    "sep line": ("sep=;\r\n" + GERMAN, "utf-8", ", sep=';'"),
    "titles": ("Sales, 2031;;\n;;\n" + GERMAN + ";;\n", "utf-8", ""),
    "bank's remarks": ("Account:;123\n\n" + GERMAN, "utf-8", ""),
    "tabs": (GERMAN.replace(";", "\t"), "utf-16", ""),
    "beside decimal commas": ("item;amount\nDesk;1.234\nChair;2.100,5\n", "utf-8", ""),
    "commas in another column": ("price;amount\n0,5;1.234\n1,5;2.100\n2;1\n", "utf-8", "", 3335),
    "quoted": ('item,amount\nDesk,"1,234.50"\nChair,"$2,100"\nLamp, - \n', "utf-8", ""),
    "quoted decimal commas": ('item,amount\nDesk,"1234,5"\nChair,2100\n', "utf-8", ""),
    "spaces": ("item;amount\nBüro;1\xa0234,50 €\nStühle;2\xa0100,00 €\n", "cp1252", ""),
    "full width": ("item,amount\nDesk,１２３４．５\nChair,2100\n", "utf-8", ""),
    "negative": ('item,amount\nDesk,"(1,000.00)"\nChair,"4,334.50"\n', "utf-8", ""),
    "gbk": ('商品,amount\n桌子,"1,234.50"\n椅子,2100\n', "gbk", ""),
    "three decimals": ("item,amount\nDesk,1.125\nChair,2.125\n", "utf-8", "", 3.25),
    "settled by decimal": ("item;amount\nDesk;1.234\nChair;2.100\n", "utf-8", ", decimal=','", 3334),
}
REFUSED = {
    "item;amount\nDesk;1.234\nChair;2.100\n": "ambiguous",
    'item,amount\nDesk,"1,234"\nChair,950\n': "ambiguous",
    "item;amount\nDesk;1.234,50\nChair;2,100.00\n": "mixes decimal",
    "item,amount,units\nDesk,1,234.50,1\nChair,950,4\n": "more cells",
    "item,amount,units,\nDesk,1,234.50,1,\nChair,950,4,\n": "more cells",
    "item;amount\nDesk;1.234,50\nChair;2.100,00\nLamp;offen\n": "'offen'",
}


@pytest.fixture(scope="module")
def python():
    """One interpreter for all cases, since each new one imports pandas."""
    tool, state = load_tool("python", seconds=100), {}
    return lambda code, path: tool.function(code, Context(files=(File(path),), state=state)).text


def summed(python, path, options="", column="df['amount']"):
    return python(f"df = pd.read_csv('sales.csv'{options})\nprint({column}.sum())", path)


@pytest.mark.parametrize("case", RIGHT)
def test_the_sum_is_right(python, tmp_path, case):
    text, encoding, options, expected = (*RIGHT[case], 3334.5)[:4]
    (tmp_path / "sales.csv").write_bytes(text.encode(encoding))
    assert float(summed(python, tmp_path / "sales.csv", options).partition("\n")[0]) == expected


@pytest.mark.parametrize("text", REFUSED)
def test_what_is_unclear_is_an_error(python, tmp_path, text):
    (tmp_path / "sales.csv").write_text(text)
    with pytest.raises(ToolError, match=REFUSED[text]):
        summed(python, tmp_path / "sales.csv")


def test_code_that_converts_the_text_itself_gets_text(python, tmp_path):
    (tmp_path / "sales.csv").write_text(GERMAN)
    column = "df['amount'].astype(str).str.replace('.', '').str.replace(',', '.').astype(float)"
    assert summed(python, tmp_path / "sales.csv", column=column).startswith("3334.5")
