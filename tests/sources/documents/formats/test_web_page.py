import pytest

from tests.sources.documents.samples import error_of, text_of


def test_a_page_gives_what_a_browser_shows():
    page = """<title>News</title><style>p {color: red}</style><script>var who = "Bo"</script>
    <header>Berg &amp; Holm</header><!-- Cy -->
    <p>Jos&eacute;&nbsp;<b>P</b>az met
       Lind&shy;gren<br>in Oslo.<span hidden>Di</span><span style="DISPLAY: none">Ed</span>
    <ul><li>Ana<li><a>Omar</a><a>Zed</a></ul><img src="absent.png"><template>Flo</template>
    <table><tr><th>Who<th>Where<tr><td><p>Bo Li</p><td>Lima</table><pre>one\ntwo</pre>"""
    assert text_of("a.html", page).split("\n\n") == [
        *("News", "Berg & Holm", "José Paz met Lindgren\nin Oslo.", "Ana", "Omar\tZed"),
        *("Who\tWhere\nBo Li\tLima", "one\ntwo"),
    ]


@pytest.mark.parametrize(
    "head, saved_as, given",
    [
        ("", "utf-8", None),
        ("", "utf-16", None),
        ("<meta charset=windows-1252>", "cp1252", None),
        ("", "cp1252", "cp1252"),
        ("<meta charset=utf-8>", "utf-8", "cp1252"),
    ],
)
def test_a_page_is_read_in_its_own_encoding(head, saved_as, given):
    assert text_of("a.HTM", f"{head}<p>Zoë".encode(saved_as), encoding=given) == "Zoë"


def test_a_byte_that_does_not_decode_is_an_error():
    assert "--encoding" in error_of("a.html", "<p>Zoë left".encode("cp1252"))


def test_thousands_of_unclosed_tags_are_read():
    assert text_of("a.html", "<font>" * 3000 + "Ana") == "Ana"


def test_a_page_that_only_a_script_fills_is_an_error():
    assert error_of("a.html", "<div id=app></div><script>draw()</script>") == "it has no text"
