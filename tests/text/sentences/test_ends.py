import pytest


@pytest.mark.parametrize(
    "name",
    [
        *["Acme Pty. Ltd. Australia", "Univ. of Oslo", "Yahoo! Japan", "Sgt. Pepper", "Mr. He"],
        *["J. R. R. Tolkien", "Ft. Worth Med. Center", "Acme Hldgs. Group", "Fac. of Law"],
        *["Acme Bio. Inc. Europe", "Yum! Brands", "OK! Magazine", "Fiat S.p.A. Milan", "No. 10"],
        *["GEN. ANA PAZ", "dr. ana paz", "А. С. Пушкин", "Hej! på Dig", "Wm. Paz"],
    ],
)
def test_no_sentence_ends_inside_a_name(sentences, name):
    assert sentences(f"I saw {name} today. Ana left.") == [f"I saw {name} today.", "Ana left."]


@pytest.mark.parametrize(
    "expected",
    [
        ["He met Bo.", "Ana met Ng.", "Cy left!", "Did Di?", "Eva did"],
        ["He joined Acme Ltd.", "Then he moved to the U.S.", "She joined Yahoo!", "It paid."],
        ["They blamed the Fed.", "It agreed."],
        ["we met ana.", "she left"],
        ['She said "go."', '"No!" said Bo.'],
        ["Er sagte „nein.“", "Ana ging."],
        ["Born in Lima.[2][3]", "Left. [citation needed]", "Back.¹", "[Bo](http://x.org) came."],
        ["**Ana left.**", "<i>Bo stayed.</i>", "Good. :)", "Yes"],
        ["1. Ana waited... and left…", "Bo came."],
        ["See http://x.org/a?b.", "It costs 3.5 euros."],
    ],
)
def test_a_sentence_ends_after_its_mark_and_whatever_closes_it(sentences, expected):
    assert sentences(" ".join(expected)) == expected


def test_a_quote_at_the_end_of_a_line_closes_its_sentence(sentences):
    assert sentences('" We won . "\nAna left .') == ['" We won . "', "Ana left ."]


def test_chinese_needs_no_space_after_a_sentence(sentences):
    assert sentences("他说：“好。”“你呢？”我在...对") == [
        "他说：“好。”",
        "“你呢？”",
        "我在...",
        "对",
    ]


def test_a_language_brings_its_own_abbreviations(sentences):
    assert sentences("Am 3. Mai kam Ana. Gut.", language="de") == ["Am 3. Mai kam Ana.", "Gut."]
