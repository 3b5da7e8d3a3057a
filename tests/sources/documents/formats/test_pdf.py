import zlib

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from tests.sources.documents.samples import SCAN, error_of, pdf, picture, raw_pdf, read, text_of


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


def test_a_font_that_does_not_name_its_letters_is_an_error_unless_its_codes_are_ascii():
    font = (
        "/Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H"
        "/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/X>>]"
    )

    def page(shift):
        glyphs = "".join(f"{ord(letter) - shift:04x}" for letter in "Lindgren")
        return raw_pdf(f"BT /F 12 Tf 80 500 Td <{glyphs}> Tj ET".encode(), font=font)

    assert "does not say what its letters are" in error_of("a.pdf", page(29))
    assert text_of("a.pdf", page(0)) == "Lindgren"


def test_a_corrupt_stream_is_an_error_though_the_page_opens():
    lines = "".join(f"(Line {number}) Tj 0 -9 Td " for number in range(60))
    whole = zlib.compress(f"BT /F 8 Tf 80 700 Td {lines} ET".encode())
    assert text_of("a.pdf", raw_pdf(whole, "/FlateDecode")).endswith("Line 59")
    corrupt = whole[:100] + bytes(20) + whole[120:]
    assert "damaged" in read("a.pdf", raw_pdf(corrupt, "/FlateDecode"))[0]["error"]


def test_a_bomb_is_refused():
    bomb = raw_pdf(zlib.compress(bytes(17 << 20)), "/FlateDecode")
    assert "expands to over 200 times" in error_of("a.pdf", bomb)


def test_a_password_is_named_unless_it_only_restricts_printing():
    assert "password" in error_of("a.pdf", pdf(["Ana left."], encrypt="secret"))
    restricted = StandardEncryption("", ownerPassword="secret", canPrint=0)
    assert text_of("a.pdf", pdf(["Ana left."], encrypt=restricted)) == "Ana left."


#: The letters that the test font's codes stand for. `P` is the glyph of lam and alef as Unicode's
#: own ligature, `Q` is the same as its two letters, and `R` is a whole word.
ARABIC = dict(zip("MHDEJYSPQR", [*"محدعليس\ufefb", "لا", "حبيبي"], strict=True))


@pytest.mark.parametrize(
    "from_the_left, expected",
    [
        ("YJE DMHM", "محمد علي"),
        ("we met YJE DMHM in cairo", "we met محمد علي in cairo"),
        (".MPS 1.25 YJE ana silva DMHM", "محمد ana silva علي 1.25 سلام."),
        ("we sat with MQS 21 R today", "we sat with حبيبي 21 سلام today"),
    ],
)
def test_arabic_is_given_in_the_order_in_which_it_is_read(from_the_left, expected):
    pairs = " ".join(f"<{ord(k):02x}> <{v.encode('utf-16-be').hex()}>" for k, v in ARABIC.items())
    letters = f"{len(ARABIC)} beginbfchar {pairs} endbfchar"
    font = "/Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R"
    page = raw_pdf(f"BT /F 12 Tf 80 500 Td ({from_the_left}) Tj ET".encode(), font=font)
    stream = f"5 0 obj<</Length {len(letters)}>>stream\n{letters}\nendstream endobj\ntrailer"
    assert text_of("a.pdf", page.replace(b"trailer", stream.encode())) == expected
