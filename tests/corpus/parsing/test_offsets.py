import json

import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.errors import AstralError

TEXT = "Ana left Lima for Oslo."
BOTH = ["PER:Ana", "LOC:Lima"]


@pytest.mark.parametrize(
    ("text", "start", "end", "expected"),
    [("😀我在北京工作", 4, 6, "北京"), ("😀😀😀😀 Ana met Bo", 9, 12, "Ana")],
)
def test_doccano_counts_utf16_and_warns_where_characters_fit_too(
    read, entities, warned, text, start, end, expected
):
    objects = [{"start_offset": start, "end_offset": end, "label": "X"}]
    for spans in ({"label": [[start, end, "X"]]}, {"entities": objects}):
        corpus = read([{"text": text, **spans}])
        assert (entities(corpus), warned(corpus, "characters fits too")) == ([f"X:{expected}"], 1)
        chosen = read([{"text": text, **spans}], offsets="characters")
        assert (entities(chosen), chosen.warnings) == ([f"X:{text[start:end]}"], ())


def test_a_python_scripts_spans_count_characters(read, entities):
    assert entities(read([{"text": "😀我在北京工作", "entities": [[3, 5, "X"]]}])) == ["X:北京"]


@pytest.mark.parametrize(
    ("key", "clear", "ambiguous"), [("label", [2, 5], [3, 5]), ("entities", [3, 6], [4, 6])]
)
def test_one_clear_record_settles_the_count_for_its_whole_file(
    read, entities, key, clear, ambiguous
):
    records = [
        {"text": "😀我在北京工作", key: [[*ambiguous, "LOC"]]},
        {"text": "😀 Ana left", key: [[*clear, "PER"]]},
    ]
    assert entities(read(records)) == ["LOC:北京", "PER:Ana"]


def test_doccano_is_written_in_utf16(read, tmp_path):
    documents = read([{"text": "😀😀 Ana😀 left", "entities": [[3, 7, "PER"]]}]).documents
    assert write_corpus(documents, tmp_path / "out.jsonl", "doccano") == []
    assert json.loads((tmp_path / "out.jsonl").read_bytes())["label"] == [[5, 10, "PER"]]


@pytest.mark.parametrize(
    ("text", "pairs", "warning"),
    [
        (TEXT, [(0, 2), (9, 12)], "end on the last character"),
        (TEXT, [(1, 4), (10, 14)], "count from 1"),
        (TEXT, [(1, 3), (10, 13)], "count from 1 to the last"),
        ("Sí, Ana dejó Lima.", [(5, 8), (15, 19)], "UTF-8 bytes"),
        ("😀\r\n\r\n\r\nAna left Lima.", [(5, 8), (14, 18)], "as two and CRLF as one"),
    ],
)
def test_another_convention_that_fits_every_span_is_converted(
    read, entities, warned, text, pairs, warning
):
    corpus = read([{"text": text, "entities": [[*pairs[0], "PER"], [*pairs[1], "LOC"]]}])
    assert (entities(corpus), warned(corpus, warning)) == (BOTH, 2)


@pytest.mark.parametrize(("last", "name"), [(1, "tokens"), (0, "tokens-inclusive")])
def test_token_offsets_are_named_and_then_read_as_advised(read, entities, last, name):
    records = [{"text": TEXT, "entities": [[0, last, "PER"], [2, 2 + last, "LOC"]]}]
    with pytest.raises(AstralError, match=f"data:1: .*count tokens.*--offsets {name}\\b"):
        read(records)
    assert entities(read(records, offsets=name)) == BOTH


def test_token_offsets_count_the_records_own_tokens(read, entities):
    spans = [{"start": 2, "end": 3, "label": "LOC", "text": "Lima"}]
    record = {"text": "Hi, Lima!", "tokens": ["Hi", ",", "Lima", "!"], "entities": spans}
    assert entities(read([record])) == ["LOC:Lima"]


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        ("Berliners like to sing in the old town", [[0, 6, "LOC"]], ["LOC:Berlin"]),
        ("서울에서 우리 다시 만나요", [[0, 2, "LOC"]], ["LOC:서울"]),
        ("Germans saw Ana and Bo", [[0, 6, "X"], [12, 15, "X"]], ["X:German", "X:Ana"]),
    ],
)
def test_a_span_that_leaves_out_an_ending_is_not_another_convention(
    read, entities, text, spans, expected
):
    assert entities(read([{"text": text, "entities": spans}])) == expected


@pytest.mark.parametrize(("start", "end"), [(7, 11), (20, 24), (90, 94)])
def test_a_span_moves_to_the_nearest_whole_word_that_is_its_own_text(read, warned, start, end):
    spans = [{"start": start, "end": end, "label": "LOC", "text": "Lima"}]
    corpus = read([{"text": "Ana left Lima for Limassol", "spans": spans}])
    (sentence,) = corpus.documents[0].sentences
    assert (sentence.extent(sentence.spans[0]), warned(corpus, "moved")) == ((9, 13), 1)


def test_an_unknown_convention_is_refused(read):
    with pytest.raises(AstralError, match="no convention of offsets 'words'; choose from"):
        read("hi O", offsets="words")


def test_a_span_is_found_though_its_accents_are_stored_in_another_way(read, entities):
    spans = [{"start": 0, "end": 4, "label": "LOC", "text": "Per\u00fa"}]
    assert entities(read([{"text": "Peru\u0301 won", "spans": spans}])) == ["LOC:Peru\u0301"]


@pytest.mark.parametrize("key", ["word", "value"])
def test_a_span_is_moved_to_its_own_text_under_other_tools_keys(tmp_path, key):
    span = {"start": 7, "end": 11, "label": "LOC", key: "Lima"}
    (tmp_path / "data").write_text(json.dumps({"text": "Ana left Lima for Oslo", "spans": [span]}))
    (sentence,) = read_corpus(tmp_path / "data").documents[0].sentences
    assert [sentence.extent(span) for span in sentence.spans] == [(9, 13)]
