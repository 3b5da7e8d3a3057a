import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.text import words as word_splitting
from astral_allennlp.text.tokeniser import Tokeniser

PIECES = [
    *"ab. \t\n-#@'\"(!北京。ก้\u200c\u200b\u3000\xa0\x1c\ud800\0",
    "👩\u200d💻",
    "\r\n",
    "Mr.",
    "n't",
]


def sentences(text, **settings):
    return [" ".join(sentence.words) for sentence in Tokeniser(**settings)(text).sentences]


def random_texts(count):
    rng = random.Random(0)
    return ["".join(rng.choices(PIECES, k=rng.randrange(30))) for _ in range(count)]


@pytest.mark.parametrize(
    "tokeniser",
    [Tokeniser(), Tokeniser(characters=True), Tokeniser(keep_hyphens=True, keep_hashtags=True)],
)
def test_words_are_exactly_the_text_without_its_whitespace(tokeniser):
    for text in random_texts(300):
        document = tokeniser(text)
        assert "".join(document.words) == "".join(text.split())
        for sentence in document.sentences:
            assert sentence.words and all(sentence.words)
            assert tuple(text[start:end] for start, end in sentence.offsets) == sentence.words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. Paz left. He isn't back", ["Mr. Paz left .", "He is n't back"]),
        ('She said "go." "No," said Bo.', ['She said " go . "', '" No , " said Bo .']),
        ("We met Ana\nPaz\r\nthere", ["We met Ana Paz there"]),
        ("A title\r\n \r\nThe body", ["A title", "The body"]),
        ("\u200cAna 👩\u200d💻Bo", ["\u200c Ana 👩\u200d💻 Bo"]),
        ("我在Google。你呢？", ["我 在 Google 。", "你 呢 ？"]),
        ("東京へ行く", ["東 京 へ 行 く"]),
        ("ที่นี่", ["ที่ นี่"]),
        (" \n\t", []),
    ],
)
def test_text_is_split_into_sentences_and_words(text, expected):
    assert sentences(text) == expected


def test_hyphens_and_hashtags_are_kept_on_request():
    text = "Oslo-based (#Lima) @ana_p"
    assert sentences(text) == ["Oslo - based ( # Lima ) @ana_p"]
    assert sentences(text, keep_hyphens=True, keep_hashtags=True) == ["Oslo-based ( #Lima ) @ana_p"]


def test_a_post_of_characters_is_one_sentence_unless_it_is_long():
    assert sentences("好。ok！", characters=True) == ["好 。 o k ！"]
    document = Tokeniser(characters=True)(("好" * 99 + "。") * 5)
    assert [len(sentence.words) for sentence in document.sentences] == [200, 200, 100]


def test_text_longer_than_spacys_limit_is_split_to_its_end():
    words = Tokeniser()("x" * 1_100_000 + " " + "(" * 20_000 + " Ana").words
    assert (len(words), words[-1]) == (20_002, "Ana")


def test_threads_agree_even_while_spacys_memory_is_being_emptied(monkeypatch):
    texts = [f"w{number}'s (x{number})" for number in range(400)]
    monkeypatch.setattr(
        word_splitting, "_MAX_VOCABULARY", len(word_splitting._rules("en").vocab) + 500
    )
    first = word_splitting._rules("en")
    with ThreadPoolExecutor(4) as pool:
        found = [document.words for document in pool.map(Tokeniser(), texts)]
    assert found == [[f"w{n}", "'s", "(", f"x{n}", ")"] for n in range(400)]
    assert word_splitting._rules("en") is not first


def test_a_language_brings_its_own_abbreviations():
    assert sentences("La Dra. Paz", language="es") == ["La Dra. Paz"]
    assert sentences("東京", language="ja") == ["東 京"]
    with pytest.raises(AstralError, match="no tokeniser for the language 'spanish'"):
        sentences("hola", language="spanish")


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


def test_stored_settings_keep_their_meaning():
    stored = (
        '{"version": 1, "language": "es", "characters": false, '
        '"keep_hyphens": true, "keep_hashtags": false}'
    )
    assert Tokeniser.from_json(stored) == Tokeniser("es", keep_hyphens=True)
    with pytest.raises(AstralError, match="newer"):
        Tokeniser.from_json('{"version": 3}')
    with pytest.raises(AstralError, match="not a tokeniser"):
        Tokeniser.from_json("[]")


@pytest.mark.parametrize(("lines", "sentences"), [(125, 1), (126, 126)])
def test_line_breaks_part_only_what_is_too_long_for_a_sentence(lines, sentences):
    assert len(Tokeniser()("Ana Paz\n" * lines).sentences) == sentences


def test_plain_english_words_are_split_as_spacy_splits_them():
    import spacy

    rules, rng = spacy.blank("en").tokenizer, random.Random(0)
    words = [word for word in rules.rules if word.isascii() and word.isalpha()]
    words += ["".join(rng.choices("USDkmgsnt", k=rng.randrange(1, 5))) for _ in range(2000)]
    text = " ".join(words)
    assert list(Tokeniser()(text).words) == [token.text for token in rules(text)]
