import pytest
from reportlab.lib.utils import ImageReader

from tests.sources.documents.samples import SCAN, error_of, pdf, picture, read, text_of


def stamp(canvas):
    canvas.drawString(480, 20, "EXHIBIT 000417")


def test_a_form_feed_parts_the_pages_and_a_blank_page_keeps_its_place():
    text = text_of("a.pdf", pdf(["Ana left", "Lima."], [], ["Bo stayed."]))
    assert [page.strip() for page in text.split("\f")] == ["Ana left\nLima.", "", "Bo stayed."]


@pytest.mark.parametrize(
    "lines, expected",
    [
        (["She met Amara Lind-", "gren in Oslo."], "She met Amara Lindgren in Oslo."),
        (["She met NORTH-", "GATE in Oslo."], "She met NORTHGATE in Oslo."),
        (["She met Jean-", "Pierre in Oslo."], "She met Jean-Pierre in Oslo."),
        (["Ban Ki-moon is Ban Ki-", "moon."], "Ban Ki-moon is Ban Ki-moon."),
    ],
)
def test_a_word_broken_at_the_end_of_a_line_is_joined(lines, expected):
    assert text_of("a.pdf", pdf(lines)) == expected


def test_comments_and_filled_in_fields_are_read():
    def fill_in(canvas):
        canvas.acroForm.textfield(name="who", value="Omar Haddad", x=80, y=400)
        canvas.acroForm.checkbox(name="agreed", checked=True, x=80, y=300)
        canvas.textAnnotation("Ask Zoë Müller", Rect=(80, 200, 100, 220))

    assert text_of("a.pdf", pdf(["Name:", fill_in])) == "Name:\n\nOmar Haddad\n\nAsk Zoë Müller"


@pytest.mark.parametrize("page", [[SCAN], [SCAN, stamp]])
def test_a_scan_is_an_error_even_with_a_stamp_on_it(page):
    assert error_of("a.pdf", pdf(page, page)).startswith("it is a scan")


def test_a_scan_is_found_inside_a_form_that_is_scaled_up():
    def draw(canvas):
        canvas.beginForm("small")
        canvas.drawImage(ImageReader(picture()), 0, 0, 6, 8)
        canvas.endForm()
        canvas.scale(100, 100)
        canvas.doForm("small")

    assert error_of("a.pdf", pdf([draw])).startswith("it is a scan")


def test_scanned_pages_among_others_are_named_and_the_rest_is_read():
    error, record = read("a.pdf", pdf(["Ana left."], [SCAN], [SCAN], ["Bo stayed."], [SCAN]))
    assert error["error"].startswith("each of pages 2-3, 5 of 5 is a scan")
    assert record["text"].split("\f")[3].strip() == "Bo stayed."


def test_neither_a_scan_with_a_layer_of_text_nor_a_page_with_a_logo_is_an_error():
    def logo(canvas):
        canvas.drawImage(ImageReader(picture()), 20, 720, 60, 60)

    assert text_of("a.pdf", pdf([SCAN, "Ana left."], [logo])).strip() == "Ana left."


def test_a_password_is_named_unless_it_only_restricts_printing():
    from reportlab.lib.pdfencrypt import StandardEncryption

    assert "password" in error_of("a.pdf", pdf(["Ana left."], encrypt="secret"))
    restricted = StandardEncryption("", ownerPassword="secret", canPrint=0)
    assert text_of("a.pdf", pdf(["Ana left."], encrypt=restricted)) == "Ana left."
