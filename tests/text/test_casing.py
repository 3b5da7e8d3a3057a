import pytest

from astral_allennlp.text.casing import restore_case


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("NATO HQ", "NATO HQ"),
        ("US BEATS UK", "US Beats UK"),
        ("FBI SUES IBM , AT&T AND U.S. G7 ENVOY", "FBI Sues IBM , AT&T And U.S. G7 Envoy"),
        ("EU-CHINA TALKS", "EU-China Talks"),
        ("MR JOHN SMITH JR OF ACME LTD", "Mr John Smith Jr Of Acme Ltd"),
        ("RUGBY - PERU GET LATE WIN IN CAPE TOWN", "Rugby - Peru Get Late Win In Cape Town"),
        ("ZQUAN HIRES NG", "ZQUAN Hires Ng"),
    ],
)
def test_acronyms_keep_their_capitals_and_other_words_lose_them(headline, expected):
    body = ["Ng", "told", "us", "about", "ZQUAN"]
    assert restore_case([headline.split(), body]) == expected.split() + body
