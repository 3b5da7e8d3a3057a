import io
from datetime import datetime
from pathlib import Path

import docx
import pptx
import pytest
import xlsxwriter
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.sources.documents import samples
from tests.sources.documents.samples import error_of, read, saved, text_of, with_parts, workbook

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_with_body(xml, prologue=""):
    document = (
        f'{prologue}<w:document xmlns:w="{W}" xmlns:mc="mc"><w:body>{xml}</w:body></w:document>'
    )
    return with_parts(samples.word(), {"word/document.xml": lambda _: document})


def before(end, addition):
    return lambda part: part.replace(end.encode(), (addition + end).encode())


def test_a_word_file_gives_its_header_body_table_notes_and_footer():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Northgate Robotics"
    document.sections[0].footer.paragraphs[0].text = "Printed in Oslo"
    document.add_comment(document.add_paragraph("Ana left.").runs, "Ask Omar")
    cells = document.add_table(2, 2)._cells
    cells[0].merge(cells[1]).text = "Staff"
    cells[2].text, cells[3].text = "Bo Li", "Lima"
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    link = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    note = f'<w:footnotes xmlns:w="{W}"><w:footnote><w:p>{run("Says Cy")}</w:p></w:footnote>'
    footnotes = {
        "word/footnotes.xml": lambda _: f"{note}</w:footnotes>",
        "[Content_Types].xml": before(
            "</Types>", f'<Override PartName="/word/footnotes.xml" ContentType="{kind}"/>'
        ),
        "word/_rels/document.xml.rels": before(
            "</Relationships>", f'<Relationship Id="n" Type="{link}" Target="footnotes.xml"/>'
        ),
    }
    assert text_of("a.docx", with_parts(saved(document), footnotes)).split("\n\n") == [
        *("Northgate Robotics", "Ana left.", "Staff", "Bo Li\tLima"),
        *("Says Cy", "Ask Omar", "Printed in Oslo"),
    ]


def test_a_text_box_is_read_once_and_does_not_cut_its_paragraph():
    box = f"<w:txbxContent><w:p>{run('Omar Haddad')}</w:p></w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    anchor = f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"
    data = word_with_body(f"<w:p>{run('Ana Sil')}{anchor}{run('va left.')}</w:p>")
    assert text_of("a.docx", data) == "Ana Silva left.\n\nOmar Haddad"


def test_tracked_changes_are_accepted_and_hidden_text_and_field_codes_are_left_out():
    xml = (
        f"<w:ins>{run('Ana ')}</w:ins><w:del><w:r><w:delText>Bo </w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('Cy ')}</w:moveFrom>{run('Di ', '<w:vanish/>')}"
        "<w:r><w:instrText>HYPERLINK x</w:instrText></w:r>"
    ) + run("left.", '<w:vanish w:val="0"/>')
    assert text_of("a.docx", word_with_body(f"<w:p>{xml}</w:p>")) == "Ana left."


def test_an_entity_that_names_another_file_is_not_fetched():
    Path("other.txt").write_text("Omar")
    prologue = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{Path("other.txt").resolve().as_uri()}">]>'
    data = word_with_body(f"<w:p>{run('Ana left.')}{run('&e;')}</w:p>", prologue)
    assert "Omar" not in str(read("a.docx", data))


def test_a_word_file_of_pictures_is_an_error():
    document = docx.Document()
    document.add_picture(samples.picture())
    assert "only pictures" in error_of("a.docx", saved(document))


def test_a_slide_gives_its_shapes_table_chart_and_notes_but_no_prompt():
    deck, box = pptx.Presentation(), (0, 0, 900_000, 900_000)
    deck.slides.add_slide(deck.slide_layouts[1])
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Northgate"
    slide.shapes.add_group_shape().shapes.add_textbox(*box).text = "Ana Silva"
    table = slide.shapes.add_table(1, 2, *box).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Bo Li", "Lima"
    chart = CategoryChartData()
    chart.categories = ["Oslo"]
    chart.add_series("Sales", [417])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *box, chart)
    slide.notes_slide.notes_text_frame.text = "Thank Omar"
    first, second = map(str.strip, text_of("a.pptx", saved(deck)).split("\f"))
    assert first == ""
    expected = ["Northgate", "Ana Silva", "Bo Li\tLima", "Sales", "Oslo", "Thank Omar"]
    assert second.split("\n\n") == expected


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_a_password_is_told_from_an_old_format(name):
    container = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512)
    assert "password" in error_of(name, container + "EncryptedPackage".encode("utf-16-le"))
    assert "97-2003" in error_of(name, container)


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_a_zip_bomb_is_refused(name):
    bomb = with_parts(workbook(A=[["Ana"]]), {"big.xml": lambda _: bytes(17 << 20)})
    assert "expands to over 200 times" in error_of(name, bomb)


def test_a_workbook_that_repeats_one_long_string_is_refused():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write_column(0, 0, ["a" * 30_000] * 600)
    assert "expands to over 200 times" in error_of("a.xlsx", file.getvalue())


def test_a_workbook_is_a_table_whose_header_may_lie_under_a_title():
    rows = [
        ["Visits"],
        [],
        ["id", "Note", "day"],
        [7, 'Ana said,\n"no";\tok', datetime(2024, 3, 1)],
    ]
    data = workbook(Visits=[*rows, [], [0.1 + 0.2, None, True]])
    assert read("a.xlsx", data, text_column="note") == [
        {"id": "7", "Note": 'Ana said,\n"no";\tok', "day": "2024-03-01"},
        {"id": "0.3", "Note": "", "day": "TRUE"},
    ]
    assert "Did you mean" in error_of("a.xlsx", workbook(A=rows[2:]), text_column="notes")


def test_a_number_names_a_column_of_a_sheet_with_no_header():
    data = workbook(A=[["ok", "Ana left."], ["ok", "Bo, too."]])
    assert [row["2"] for row in read("a.xlsx", data, text_column="2")] == ["Ana left.", "Bo, too."]


def test_each_row_of_several_sheets_names_its_sheet(caplog):
    data = workbook(May=[["text"], ["Ana"]], Key=[["Bo", "Lima"]], June=[["text"], ["Cy"]])
    may, june = {"sheet": "May", "text": "Ana"}, {"sheet": "June", "text": "Cy"}
    key = {"path": "a.xlsx", "sheet": "Key", "text": "Key\n\nBo\tLima"}
    assert read("a.xlsx", data) == [may, key, june]
    assert read("a.xlsx", data, text_column="text") == [may, june]
    assert "sheet 'Key'" in caplog.text


def test_a_sheet_with_no_text_column_is_a_document_with_all_that_it_shows():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Ana Silva", None, "Lima"])
        sheet.write_number(1, 0, 2134, book.add_format({"num_format": "00000"}))
        sheet.write_formula(1, 1, '="Os"&"lo"', value="Oslo")
        sheet.set_header('&L&"Arial,Bold"Berg && Holm&RPage &P')
        sheet.write_comment(0, 0, "Ask Omar")
        sheet.insert_textbox(4, 4, "Signed by Cy")
        book.add_worksheet("Empty")
    cells, *notes = text_of("a.xlsx", file.getvalue()).split("\n\n")
    assert cells == "Ana Silva\tLima\n02134\tOslo"
    assert sorted(notes) == ["Ask Omar", "Berg & Holm\tPage", "Signed by Cy"]
