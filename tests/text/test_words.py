import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.text import words as word_splitting
from astral_allennlp.text.affixes import AffixRules
from astral_allennlp.text.tokeniser import Tokeniser


def words(text, **settings):
    return " ".join(Tokeniser(**settings)(text).words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Haddad[1] Lima.[2] Paz's[a]", "Haddad [ 1 ] Lima . [ 2 ] Paz 's [ a ]"),
        ("Lima¹ Oslo† Jones*, Lima.12", "Lima ¹ Oslo † Jones * , Lima . 12"),
        ("Oslo(Norway). Jones(CEO).", "Oslo ( Norway ) . Jones ( CEO ) ."),
        ("Fischer;Tomas Ana|Bo 1,Ana,2", "Fischer ; Tomas Ana | Bo 1 , Ana , 2"),
        ("U.S./China Oslo/2020 Ana\\Bo Ana+Bo", "U.S. / China Oslo / 2020 Ana \\ Bo Ana + Bo"),
        ("Oslo->Lima→Rome 2020—Paz Ana-", "Oslo -> Lima → Rome 2020 — Paz Ana -"),
        ("Oslo\u2011based", "Oslo \u2011 based"),
        ("-Ana •Bo 1.Cy 2)Di", "- Ana • Bo 1 . Cy 2 ) Di"),
        ("<p>Ana Paz</p><b>Bo</b><br/>", "<p> Ana Paz </p> <b> Bo </b> <br/>"),
        ('<a href="http://x.org">Bo</a>', '<a href = " http://x.org " > Bo </a>'),
        ("<Ana> <ana@x.org>", "< Ana > < ana@x.org >"),
        ("[Bo Chen](http://x.org)", "[ Bo Chen ] ( http://x.org )"),
        ("**To:**Ana ~~Bo~~ `Cy`", "** To : ** Ana ~~ Bo ~~ ` Cy `"),
        ("&quot;Ana&nbsp;Paz&#39;s&quot;", "&quot; Ana &nbsp; Paz &#39;s &quot;"),
        ("\u202aAna\u202c \u200cBo 👩\u200d💻Cy", "\u202a Ana \u202c \u200c Bo 👩\u200d💻 Cy"),
        ("🇳🇴🇵🇪🇳Ana", "🇳🇴 🇵🇪 🇳 Ana"),
    ],
)
def test_a_name_comes_apart_from_the_marks_beside_it(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    "word",
    [
        *["Pty.", "Univ.", "Sgt.", "SGT.", "dr.", "S.p.A.", "AT&T", "P!nk", "C++"],
        *["AT&amp;T", "Jos&eacute;", "O&#39;Brien"],
        *["https://x.org/wiki/Oslo_(city)", "x.org/a-b?c=d;e", "http://x.org/?a[]=1,Two"],
        *["ana.paz-li+x@mail.x.org", "o'neil@x.org", "Copen\xadhagen", 'צה"ל', "می\u200cروم"],
        *["1,000.50", "12/03/2020", "1990–95", "10:30", "-5", "km²", "COVID-19", ":-)"],
    ],
)
def test_abbreviations_addresses_and_numbers_stay_whole(word):
    assert words(f"({word}, {word}") == f"( {word} , {word}"


def test_a_link_leaves_the_punctuation_after_it():
    assert words("(www.x.org/a). http://x.org/b,") == "( www.x.org/a ) . http://x.org/b ,"


def test_unspaced_scripts_are_split_into_letters():
    assert words("我在Google。東京へ ที่นี่") == "我 在 Google 。 東 京 へ ที่ นี่"


def test_hyphens_and_hashtags_are_kept_on_request():
    text = "Oslo-based (#Lima) @ana_p"
    assert words(text) == "Oslo - based ( # Lima ) @ana_p"
    assert words(text, keep_hyphens=True, keep_hashtags=True) == "Oslo-based ( #Lima ) @ana_p"


def test_a_language_brings_its_own_rules():
    assert words("La Dra. Paz", language="es") == "La Dra. Paz"
    assert words("Nord- und Südtirol(Italien)", language="de") == "Nord- und Südtirol ( Italien )"
    assert words("東京", language="ja") == "東 京"
    with pytest.raises(AstralError, match="no tokeniser for the language 'spanish'"):
        words("hola", language="spanish")


def test_the_short_cuts_for_plain_english_words_agree_with_spacy():
    import spacy

    rules, rng = spacy.blank("en").tokenizer, random.Random(0)
    plain = [word for word in rules.rules if word.isascii() and word.isalpha()]
    plain += ["".join(rng.choices("UAkgen", k=rng.randrange(1, 5))) for _ in range(500)]
    plain += ["7", "2020", "3.5", "1,000.25"]
    text = " ".join(word + mark for word in plain for mark in ["", *".,;:"])
    text += " " + " ".join(f'"{word}," ({word}).' for word in plain if word.isalpha())
    assert words(text).split() == [token.text for token in rules(text)]


def test_text_longer_than_spacys_limit_is_split_to_its_end():
    found = Tokeniser()("x" * 1_100_000 + " " + "(" * 20_000 + " Ana").words
    assert (len(found), found[-1]) == (20_002, "Ana")


def test_threads_agree_even_while_the_remembered_runs_are_being_forgotten(monkeypatch):
    texts = [f"w{number}'s (x{number})" for number in range(400)]
    monkeypatch.setattr(word_splitting, "_MAX_REMEMBERED", 50)
    splitter = word_splitting.WordSplitter(AffixRules.of_language("en"), "en", False, False)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(splitter.split, texts))
    assert found == [(f"w{n}", "'s", "(", f"x{n}", ")") for n in range(400)]
    assert len(splitter) < 60
