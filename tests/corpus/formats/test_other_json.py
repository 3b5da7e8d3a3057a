"""GLiNER, Stanza, CLUENER, and spans whose offsets are a pair."""

import json

import pytest

from astral_allennlp.errors import AstralError

WORDS = ["Ana", "left", "New", "York"]
TOKENS = [
    {"text": w, "ner": t} for w, t in zip(WORDS, ["S-PER", "O", "B-LOC", "E-LOC"], strict=True)
]
TEXT = " ".join(WORDS)
PAIRS = [{"span": [0, 3], "type": "PER"}, {"span": [9, 17], "type": "LOC"}]


@pytest.mark.parametrize(
    ("format", "record"),
    [
        ("gliner", {"tokenized_text": WORDS, "ner": [[0, 0, "PER"], [2, 3, "LOC"]]}),
        ("gliner", {"tokenized_text": WORDS, "ner": [[0, 1, "PER"], [2, 4, "LOC"]]}),
        ("gliner", {"tokens": WORDS, "ner": [[0, 0, "PER"], [2, 3, "LOC"]]}),
        ("gliner", {"tokens": WORDS, "entities": [[0, 1, "PER"], [2, 4, "LOC"]]}),
        ("stanza", TOKENS),
        ("stanza", [TOKENS]),
        ("stanza", {"sentences": [{"tokens": TOKENS}]}),
        (
            "cluener",
            {"text": TEXT, "label": {"PER": {"Ana": [[0, 2]]}, "LOC": {"New York": [[9, 16]]}}},
        ),
        ("spans", {"text": TEXT, "entities": PAIRS}),
        (
            "spans",
            {
                "text": TEXT,
                "ents": [[[0, 3], "PER"], {"start": 9, "end": 17, "label": "LOC"}][::-1],
            },
        ),
    ],
)
def test_each_shape_gives_the_same_entities(read, shown, format, record):
    for copies in (1, 2):
        corpus = read(json.dumps([record] * copies))
        assert (corpus.format, shown(corpus)) == (
            format,
            ["[PER Ana] left [LOC New York]"] * copies,
        )


@pytest.mark.parametrize(
    "records",
    [
        [
            {"tokenized_text": ["hi"], "ner": []},
            {"tokenized_text": ["Ana"], "ner": [[0, 0, "PER"]]},
        ],
        [{"tokens": ["hi"], "ner": []}, {"tokens": ["Ana"], "ner": [[0, 0, "PER"]]}],
        [{"text": "hi", "label": {}}, {"text": "Ana", "label": {"PER": {"Ana": [[0, 2]]}}}],
        [{"text": "hi", "entities": []}, {"text": "Ana", "entities": PAIRS[:1]}],
    ],
)
def test_a_first_record_with_no_entities_does_not_hide_the_format(read, shown, records):
    assert shown(read(records)) == ["hi", "[PER Ana]"]


def test_cluener_reads_every_mention_of_a_name(read, entities):
    corpus = read([{"text": "安娜在利马见安娜", "label": {"name": {"安娜": [[0, 1], [6, 7]]}}}])
    assert (entities(corpus), corpus.warnings) == (["name:安娜"] * 2, ())


def test_stanzas_multi_word_token_is_read_once(read, shown):
    tokens = [{"id": [1, 2], "text": "du", "ner": "O"}, {"id": 1, "text": "de"}]
    tokens += [{"id": 2, "text": "le"}, {"id": 3, "text": "Mali", "ner": "S-LOC"}]
    assert shown(read(json.dumps([tokens]))) == ["du [LOC Mali]"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"tokenized_text": WORDS, "ner": [[2, 9, "LOC"]]}, "the span 2-9"),
        ([TOKENS[0], {"text": "left"}], "a token needs a `text` and a `ner`"),
        ({"text": TEXT, "label": {"PER": {"Ana": 0}}}, "expected"),
    ],
)
def test_a_faulty_record_is_refused(read, record, message):
    with pytest.raises(AstralError, match=f"data:1: {message}"):
        read(json.dumps([record]))


def test_stanzas_sentences_may_stand_on_a_line_each(read, shown):
    assert shown(read([TOKENS, TOKENS[:2]])) == ["[PER Ana] left [LOC New York]", "[PER Ana] left"]
