from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from astral_allennlp.errors import AstralError
from astral_allennlp.text.tokeniser import LINE_BREAKS, Tokeniser

PIECES = [
    *"aB1. \t\n-#@'\"()[]<>|*,;:!&北京。서는؟ก้\u200c\u200b\u3000\xa0\x1c\u2029\ud800\0",
    *[
        "👩\u200d💻",
        "🇳",
        "\r\n",
        "Mr.",
        "n't",
        "Ana",
        "of",
        "<p>",
        "&amp;",
        "&#10;",
        "http://x.org",
    ],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)
tokenisers = st.builds(
    Tokeniser,
    language=st.sampled_from(["en", "any"]),
    characters=st.booleans(),
    keep_hyphens=st.booleans(),
    keep_hashtags=st.booleans(),
    line_breaks=st.sampled_from(LINE_BREAKS),
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(tokenisers, texts)
def test_words_are_exactly_the_text_without_its_whitespace(tokeniser, text):
    document = tokeniser(text)
    assert "".join(document.words) == "".join(text.split())
    for sentence in document.sentences:
        assert sentence.words and all(sentence.words)
        assert tuple(text[start:end] for start, end in sentence.offsets) == sentence.words


def test_a_post_of_characters_is_one_sentence_unless_it_is_long(sentences):
    assert Tokeniser(characters=True)("好。ok！").sentences[0].words == tuple("好。ok！")
    assert sentences("张三\n李四", characters=True) == ["张三", "李四"]
    lengths = map(len, sentences(("好" * 99 + "。") * 5, characters=True))
    assert list(lengths) == [200, 200, 100]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("an Oslo - based firm # 1", Tokeniser()),
        ("an Oslo-based firm - it said", Tokeniser(keep_hyphens=True)),
        ("off to #Lima", Tokeniser(keep_hashtags=True)),
        ("我 在 北 京 3 天", Tokeniser(characters=True)),
        ("a b c", Tokeniser()),
    ],
)
def test_settings_are_inferred_from_a_corpus(words, expected):
    assert Tokeniser.resembling(words.split()) == expected


@pytest.mark.parametrize(
    ("version", "more", "line_breaks"), [(1, "", "auto"), (2, ', "line_breaks": "join"', "join")]
)
def test_stored_settings_keep_their_meaning(version, more, line_breaks):
    stored = (
        f'{{"version": {version}, "language": "es", "characters": false, '
        f'"keep_hyphens": true, "keep_hashtags": false{more}}}'
    )
    tokeniser = Tokeniser("es", keep_hyphens=True, line_breaks=line_breaks)
    assert Tokeniser.from_json(stored) == Tokeniser.from_json(tokeniser.to_json()) == tokeniser


def test_wrong_settings_are_refused():
    with pytest.raises(AstralError, match="newer"):
        Tokeniser.from_json('{"version": 3}')
    with pytest.raises(AstralError, match="not a tokeniser"):
        Tokeniser.from_json("[]")
    with pytest.raises(AstralError, match="auto, split or join, not 'splt'. Did you mean split"):
        Tokeniser(line_breaks="splt")


def test_an_accent_that_is_a_character_of_its_own_changes_no_split():
    text = "He left Malmö. Zoë's café-bar, in Bogotá, is shut."
    composed, decomposed = (Tokeniser()(normalize(form, text)) for form in ("NFC", "NFD"))
    assert len(composed.sentences) == len(decomposed.sentences) == 2
    assert [normalize("NFC", word) for word in decomposed.words] == composed.words
