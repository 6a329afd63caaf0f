import datetime
import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
import xlwt
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas

from surehand import ToolError, load_tool
from surehand.toolbox.documents.passages import SIZE, passages
from surehand.toolbox.documents.readers import pdf, read, text
from surehand.toolbox.documents.readers.blocks import Block


def contents(path):
    return [(passage.place, passage.text) for passage in passages(path.name, read(path, path.name))]


def write_pdf(path, pages, **options):
    """A page of None is a picture."""
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(str(path), **options)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 500, 700)
        else:
            canvas.setFont("Helvetica" if page.isascii() else "STSong-Light", 10)
            canvas.drawString(50, 700, page)
        canvas.showPage()
    canvas.save()
    return path


def test_pdf_pages_keep_their_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "_REOPEN", 2)
    path = write_pdf(tmp_path / "a.PDF", ["Valves", "", "锅炉每年检修"])
    assert contents(path) == [("page 1", "Valves"), ("page 3", "锅炉每年检修")]


def test_word_sections_tables_changes_and_footers(tmp_path):
    document = docx.Document()
    document.add_heading("Fees", 1)
    paragraph = document.add_paragraph("The fee is ")._p
    for xml in ("<w:del {}><w:r><w:delText>10</w:delText></w:r></w:del>", "<w:ins {}><w:r><w:t>12</w:t></w:r></w:ins>"):
        paragraph.append(parse_xml(xml.format(nsdecls("w"))))
    grid = document.add_table(2, 3)
    for i, value in enumerate(["Item", "Size", "Price", "Locker", "", "4"]):
        grid.cell(i // 3, i % 3).text = value
    document.add_heading("联系方式", 2)
    control = f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p><w:r><w:t>前台</w:t></w:r></w:p></w:sdtContent></w:sdt>"
    document.element.body.append(parse_xml(control))
    document.sections[0].footer.paragraphs[0].text = "Edition 7"
    document.save(tmp_path / "a.docx")
    assert contents(tmp_path / "a.docx") == [
        ('section "Fees"', "Fees\nThe fee is 12\nItem | Size | Price\nItem: Locker; Price: 4"),
        ('section "联系方式"', "联系方式\n前台"),
        ("footer", "Edition 7"),
    ]


def test_slides_with_groups_tables_charts_and_notes(tmp_path):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Plan"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    grid = slide.shapes.add_table(1, 2, 0, 0, 9, 9).table
    grid.cell(0, 0).text, grid.cell(0, 1).text = "Owner", "Ops"
    data = CategoryChartData()
    data.categories = ["Q1", "Q2"]
    data.add_series("Sales", (3, 4.5))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    slide.notes_slide.notes_text_frame.text = "Go slowly"
    deck.save(tmp_path / "a.pptx")
    expected = "Plan\nGrouped\nOwner | Ops\nSales: Q1 3; Q2 4.5\nNotes: Go slowly"
    assert contents(tmp_path / "a.pptx") == [("slide 2", expected)]


def test_both_excel_formats_read_alike(tmp_path):
    cells = [(0, 0, "Stock list", "General")] + [(2, i, name, "General") for i, name in enumerate("ABCD")]
    cells += [(3, 0, 42, "00000"), (3, 1, datetime.date(2031, 5, 4), "m/d/yy"), (3, 2, 0.07, "0%"), (3, 3, 3.0, "0")]
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    old.add_sheet("Empty")
    new_sheet, old_sheet = new.create_sheet("库存"), old.add_sheet("库存")
    for row, column, value, style in cells:
        new_sheet.cell(row + 1, column + 1, value).number_format = style
        old_sheet.write(row, column, value, xlwt.easyxf(num_format_str=style))
    for book, name in ((new, "a.xlsx"), (old, "a.xls")):
        book.save(tmp_path / name)
        expected = "Stock list\nA | B | C | D\nA: 00042; B: 2031-05-04; C: 7%; D: 3"
        assert contents(tmp_path / name) == [("sheet 库存, rows 1-4", expected)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_csv_as_people_save_it(tmp_path, separator, encoding):
    rows = 'Prices, by city\r\n\r\n城市_商品_价格\r\n苏州_"绿茶\r\n一级"_"3,50"\r\n'.replace("_", separator)
    (tmp_path / "a.csv").write_bytes(rows.encode(encoding))
    [(place, found)] = contents(tmp_path / "a.csv")
    assert (place, found.splitlines()[-1]) == ("rows 1-4", "城市: 苏州; 商品: 绿茶 一级; 价格: 3,50")


def test_a_first_row_of_values_is_no_header(tmp_path):
    (tmp_path / "a.csv").write_text("bolt,4,steel\nnut,,brass\n")
    assert contents(tmp_path / "a.csv") == [("rows 1-2", "bolt | 4 | steel\nnut |  | brass")]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("The café’s crème brûlée costs €4.", "cp1252"), ("員工每年享有十五天帶薪年假，請提前申請。", "big5")],
)
def test_legacy_encodings(tmp_path, words, encoding):
    (tmp_path / "a.txt").write_bytes(words.encode(encoding))
    assert contents(tmp_path / "a.txt") == [("line 1", words)]


def test_markdown(tmp_path):
    source = "---\nby: ops\n---\n# Use C# #\n```\n# code\n```\nParts\n-----\n|A|B|C|\n|-|-|-|\n|1||3|\n"
    (tmp_path / "a.md").write_text(source)
    assert contents(tmp_path / "a.md") == [
        ("lines 1-3", "---\nby: ops\n---"),
        ('section "Use C#"', "Use C#\n```\n# code\n```"),
        ('section "Parts"', "Parts\nA | B | C\nA: 1; C: 3"),
    ]


def test_html(tmp_path):
    source = (
        '<meta charset="gb2312"><title>Home</title><script>x()</script><nav>Menu</nav><h2>价<b>格</b></h2>'
        "<p>Fish &amp; <i>chips</i><!-- no --> now<br>open<table><tr><th>A<th>B<th>C<tr><td colspan=2>x<td>y</table>"
    )
    (tmp_path / "a.html").write_bytes(source.encode("gbk"))
    expected = "价格\nFish & chips now\nopen\nA | B | C\nA: x; C: y"
    assert contents(tmp_path / "a.html") == [("", "Home"), ('section "价格"', expected)]


@given(st.lists(st.tuples(st.text("ab .\n。字🐟", max_size=12), st.integers(1, 400)), max_size=5))
def test_passages_are_short_and_lose_nothing(parts):
    blocks = [Block(words * times) for words, times in parts]
    cut = [passage.text for passage in passages("a", blocks)]
    assert all(len(piece.encode()) <= 1.5 * SIZE for piece in cut)
    assert "".join("".join(cut).split()) == "".join("".join(block.text for block in blocks).split())


def bomb():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(21_000_000))
    return data.getvalue()


def test_bad_files_are_reported_and_skipped(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(text, "MAX_TEXT", 0.05)
    write_pdf(tmp_path / "scan.pdf", [None])
    write_pdf(tmp_path / "locked.pdf", ["Secret"], encrypt="password")
    whole = write_pdf(tmp_path / "part.pdf", ["The boiler is blue.", None]).read_bytes()
    bad = {
        "cut.pdf": (whole[:200], "damaged"),
        "cut.xlsx": (b"PK\3\4 and no more", "damaged"),
        "cut.xls": (b"no workbook", "damaged"),
        "locked.pptx": (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        "bomb.docx": (bomb(), "would unpack to 21 MB"),
        "old.doc": (b"\xd0\xcf\x11\xe0", "Save it as .docx"),
        "binary.txt": (bytes(range(256)) * 4, "encoding"),
        "large.csv": (b"a,b\n" * 20_000, "larger than"),
        "deep.html": (b"<div>" * 1500 + b"word", "nest too deeply"),
        "empty.md": (b"", "empty"),
        "blank.txt": (b" \n", "no text"),
    }
    for name, (data, _) in bad.items():
        (tmp_path / name).write_bytes(data)
    causes = {name: cause for name, (_, cause) in bad.items()}
    causes |= {"scan.pdf": "scanned", "locked.pdf": "encrypted", "part.pdf": "page 2"}
    documents = load_tool("documents", folder=tmp_path, embedding_model=None)
    found = documents("boiler")
    assert [passage.source for passage in found.passages] == ["part.pdf, page 1"]
    assert found.skipped.keys() == causes.keys()
    for name, cause in causes.items():
        assert cause in found.skipped[name] and name in caplog.text
    assert "12 more files were not read" in found.for_model()
    (tmp_path / "part.pdf").unlink()
    with pytest.raises(ToolError, match="no readable documents"):
        documents("boiler")
