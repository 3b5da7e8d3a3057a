import random

import pytest

from astral_allennlp.corpus.parsing.character_spans import character_spans


@pytest.mark.parametrize(
    ("text", "spans", "expected", "warning"),
    [
        ("to Lima now", [[2, 8, "LOC"]], "to [LOC Lima] now", "spaces were trimmed"),
        ("Berliners sang", [[0, 6, "LOC"]], "[LOC Berlin] ers sang", "ends inside a word"),
        ("Bank of Peru", [[8, 12, "LOC"], [0, 12, "ORG"]], "[ORG Bank of Peru]", "kept as nested"),
        ("to Lima", [[2, 3, "LOC"]], "to Lima", "cover no word"),
        ("to Lima", [[3, 7, "LOC"]] * 2, "to [LOC Lima]", "given twice"),
        ("by\r\nAna left", [[3, 6, "PER"]], "by [PER Ana] left", "CRLF as one"),
        (
            "Ana left",
            [{"start": 0, "end": 3, "label": "PER", "text": "Bo"}],
            "Ana left",
            "not found were left out",
        ),
        ("Ana Bo", [[0, 3, "PER"], [4, 6, "per"]], "[PER Ana] [PER Bo]", "spelled in two ways"),
    ],
)
def test_each_repair_is_counted_in_a_warning(read, shown, text, spans, expected, warning):
    corpus = read([{"text": "hi", "label": []}, {"text": text, "label": spans}])
    assert shown(corpus) == ["hi", expected]
    assert [(warning in notice.message, notice.lines) for notice in corpus.warnings] == [
        (True, (2,))
    ]


@pytest.mark.parametrize(
    ("text", "span", "expected"),
    [
        ("😀😀 Ana left", [3, 6, "PER"], "😀 😀 [PER Ana] left"),
        ("Yahoo! Japan won", [0, 12, "ORG"], "[ORG Yahoo ! Japan] won"),
        ("Guests:\nAna\nPaz\nBo Li", [8, 15, "PER"], "[PER Ana Paz]"),
        ("Ana\n\nPaz left", [0, 8, "PER"], "[PER Ana Paz] left"),
        ("我在北京住", [2, 4, "LOC"], "我 在 [LOC 北 京] 住"),
        ("東京タワーへ", [0, 5, "LOC"], "[LOC 東 京 タ ワ ー] へ"),
        ("ไปลาวมา", [2, 5, "LOC"], "ไ ป [LOC ล า ว] ม า"),
    ],
)
def test_a_sound_span_needs_no_repair_in_any_script(read, shown, text, span, expected):
    corpus = read([{"text": text, "label": [span]}])
    assert any(expected in sentence for sentence in shown(corpus)) and not corpus.warnings


def test_any_disjoint_spans_come_back_with_their_own_characters(read):
    rng = random.Random(0)
    records, expected = [], []
    for _ in range(200):
        text = "x" + "".join(rng.choices(["Ana", " ", " ", ".", "\n", "-", "北", "é", "'s"], k=20))
        edges = sorted(rng.sample(range(len(text) + 1), 6))
        spans = [[start, end, "X"] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        records.append({"text": text, "label": spans})
        expected.append([text[a:b].strip() for a, b, _ in spans if text[a:b].strip()])
    documents = read(records).documents
    assert [[d.text[s.start : s.end] for s in character_spans(d)] for d in documents] == expected
    assert ["".join(d.words) for d in documents] == ["".join(r["text"].split()) for r in records]


def test_the_corpus_tokeniser_splits_new_text_as_the_export_was_split(read):
    corpus = read([{"text": "La Dra. Paz vino.", "label": [[8, 11, "PER"]]}], language="es")
    (document,) = corpus.documents
    assert corpus.tokeniser(document.text).words == document.words
    assert "Dra." in document.words
