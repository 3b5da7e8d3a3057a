import json

import pytest

from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.text.tokeniser import Tokeniser

TOKENS = {"id": 7, "tokens": ["Ana", "left"], "ner_tags": ["B-PER", "O"]}
TEXT = "Ana Paz left Lima."
EXPECTED = ["[PER Ana Paz] left [LOC Lima] ."]
TRIPLES = [[0, 7, "PER"], [13, 17, "LOC"]]
SPANS = [{"start": start, "end": end, "label": label} for start, end, label in TRIPLES]
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in TRIPLES]
RESULT = [{"type": "labels", "value": value} for value in VALUES]


@pytest.mark.parametrize(
    "content",
    [
        [TOKENS, TOKENS],
        json.dumps([TOKENS, TOKENS]),
        json.dumps([TOKENS, TOKENS], indent=2).replace("\n", "\r\n"),
        json.dumps({"version": 1, "data": [TOKENS, TOKENS]}),
        f"\ufeff{json.dumps(TOKENS, indent=1)}\n\n\ufeff{json.dumps(TOKENS)}",
        [{"Words": ["Ana", "left"], "Tags": ["U-PER", "O"]}] * 2,
        [{"sentences": [["Ana", "left"]] * 2, "tags": [["B-PER", "O"]] * 2}],
    ],
)
def test_tokens_and_tags_are_read_in_any_wrapping(read, shown, content):
    corpus = read(content)
    assert (corpus.format, shown(corpus)) == ("tokens", ["[PER Ana] left"] * 2)


def test_integer_tags_need_a_list_of_labels(read, shown):
    records = [{**TOKENS, "ner_tags": [1, 0]}]
    assert shown(read(records, labels=["O", "B-PER"])) == ["[PER Ana] left"]
    with pytest.raises(AstralError, match="data:1: the tags are numbers.*`labels`"):
        read(records)
    with pytest.raises(AstralError, match="tag 1 is not among the 1 `labels`"):
        read(records, labels=["O"])


def test_a_second_list_of_tags_is_named_in_a_warning(read, shown):
    records = [{**TOKENS, "chunk_tags": ["B-NP", "O"], "predicted": ["O", "O"]}] * 2
    (warning,) = read(records).warnings
    assert "'ner_tags' was read as the tags, but 'predicted' could be" in str(warning)
    chosen = read(records, tag_column="predicted")
    assert (shown(chosen), chosen.warnings) == (["Ana left"] * 2, ())


def test_other_keys_can_be_named(read, shown):
    corpus = read([{"w": ["Ana"], "t": ["B-PER"], "id": 1}], word_column="w", tag_column="t")
    assert (shown(corpus), corpus.documents[0].fields) == (["[PER Ana]"], {"id": 1})


@pytest.mark.parametrize(
    ("format", "record"),
    [
        ("doccano", {"text": TEXT, "label": TRIPLES}),
        ("doccano", {"data": TEXT, "labels": TRIPLES[::-1]}),
        (
            "doccano",
            {
                "text": TEXT,
                "entities": [
                    {"start_offset": a, "end_offset": b, "label": c} for a, b, c in TRIPLES
                ],
                "relations": [],
            },
        ),
        ("doccano", [TEXT, {"entities": TRIPLES}]),
        (
            "prodigy",
            {"text": TEXT, "tokens": [{"text": "Ana"}], "spans": SPANS, "answer": "accept"},
        ),
        (
            "label-studio",
            {"data": {"text": TEXT}, "annotations": [{"result": [*RESULT, {"type": "relation"}]}]},
        ),
        ("label-studio", {"data": {"body": TEXT}, "completions": [{"result": RESULT}]}),
        ("label-studio", {"text": TEXT, "ner": VALUES, "annotation_id": 1}),
    ],
)
def test_annotation_tools_exports_give_the_same_spans(read, shown, format, record):
    for content in ([record] * 2, json.dumps([record] * 2)):
        corpus = read(content)
        assert (corpus.format, shown(corpus), corpus.warnings) == (format, EXPECTED * 2, ())
        assert corpus.documents[0].text == TEXT
        assert corpus.tokeniser == Tokeniser()


def test_rejected_and_ignored_answers_are_left_out_and_counted(read, shown):
    answers = ["reject", "accept", "ignore", "reject"]
    corpus = read([{"text": TEXT, "spans": SPANS, "answer": answer} for answer in answers])
    assert shown(corpus) == EXPECTED
    assert [warning.lines for warning in corpus.warnings] == [(1, 4), (3,)]


def test_a_first_record_with_no_spans_does_not_hide_the_format(read, shown):
    corpus = read([{"text": "hi", "answer": "accept"}, {"text": TEXT, "spans": SPANS}])
    assert shown(corpus) == ["hi", *EXPECTED]
    corpus = read([{"text": "hi", "label": []}, {"text": TEXT, "label": VALUES}])
    assert shown(corpus) == ["hi", *EXPECTED]


def test_label_studio_tasks_are_read_from_their_best_annotation(read, shown):
    annotations = [
        [{"result": RESULT, "ground_truth": True}, {"result": []}],
        [{"result": [], "was_cancelled": True}],
        [],
    ]
    corpus = read([{"data": {"text": TEXT}, "annotations": each} for each in annotations])
    assert shown(corpus) == EXPECTED
    assert [warning.lines for warning in corpus.warnings] == [(1,), (2, 3)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(TOKENS) + '\n{"tokens": ["a"\n' + json.dumps(TOKENS), "data:2: .*cut short"),
        (json.dumps(TOKENS) + "\noops\n", "data:2: this is not valid JSON.*'oops'"),
        ("// exported today\n" + json.dumps(TOKENS), "data:1: this is not valid JSON"),
        (str(TOKENS), "data:1: this is not valid JSON"),
        (json.dumps([TOKENS])[:-1], "data:1: .*cut short"),
        ('{"a":' * 100_000, "nested too deeply"),
        ([TOKENS, 3], "data:2: a record must be a JSON object"),
        ([TOKENS, {**TOKENS, "ner_tags": ["O"]}], "data:2: 2 words have 1 tags"),
        (json.dumps([TOKENS, {"tokens": ["a"]}]), "data, record 2: .*no list of tags"),
        ([{**TOKENS, "tokens": ["Ana", None]}], "data:1: a word or tag must be a string"),
        ([{"text": TEXT}], "no labels were found among the keys"),
        ([{"text": TEXT, "label": [[13, 99, "LOC"]]}], "data:1: the span 13-99"),
        ([{"text": TEXT, "label": ["sport"]}], "a span needs a start, an end and a label"),
        ([{"text": TEXT, "label": [[0, 3, 2]]}], "`labels` option"),
        ([{"text": TEXT, "spans": [], "answer": "reject"}], 'no labelled sentences.*"reject"'),
        ("[]", "no labelled sentences"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_faulty_record_gets_one_message_with_its_line(read, content, message):
    with pytest.raises(AstralError, match=message):
        read(content)


ANA, LIMA = {"start": 0, "end": 3, "label": "PER"}, {"start": 7, "end": 11, "label": "LOC"}


@pytest.mark.parametrize("key", ["spans", "entities"])
def test_a_second_list_of_spans_is_named_and_can_be_chosen(read, shown, key):
    records = [{"text": "Ana in Lima", key: [ANA], "gold": [LIMA]}]
    assert shown(read(records)) == ["[PER Ana] in Lima"]
    assert "but 'gold' could be" in str(read(records).warnings[0])
    assert shown(read(records, tag_column="gold")) == ["Ana in [LOC Lima]"]


def test_an_empty_list_does_not_hide_the_spans_beside_it(read, shown):
    corpus = read([{"text": "Ana in Lima", "entities": [], "label": [[0, 3, "PER"]]}])
    assert shown(corpus) == ["[PER Ana] in Lima"]


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        ({"text": "Ana", "spans": [ANA], "label": "news"}, {"label": "news"}),
        ({"tokens": ["Ana"], "ner_tags": ["B-PER"], "data": "web"}, {"data": "web"}),
        ({"data": "Ana", "label": [[0, 3, "PER"]]}, {}),
        (
            {
                "id": 1,
                "data": {"text": "Ana", "id": 2, "tags": []},
                "annotations": [{"result": []}],
            },
            {"id": 1, "data.id": 2, "data.tags": []},
        ),
    ],
)
def test_a_field_is_kept_though_another_format_has_a_use_for_its_name(read, record, fields):
    assert read([record]).documents[0].fields == fields


def test_one_list_of_spans_is_read_through_the_whole_file(read, shown):
    records = [
        {"text": "Ana in Lima", "entities": [ANA], "label": []},
        {"text": "Ana in Lima", "entities": [], "label": [LIMA]},
    ]
    corpus = read(records)
    assert shown(corpus) == ["[PER Ana] in Lima", "Ana in Lima"]
    assert "data:2: 'entities' was read as the spans, but 'label'" in str(corpus.warnings[0])


def test_a_tag_column_that_no_record_has_is_refused(read):
    with pytest.raises(AstralError, match="no record has the key 'spams'"):
        read([{"text": "Ana", "spans": [ANA]}], tag_column="spams")


def test_a_tasks_data_is_written_back_as_data_and_never_read_as_labels(read, shown, tmp_path):
    data = {"text": TEXT, "id": "x", "tokens": ["old"], "ner_tags": ["O"], "spans": [ANA]}
    corpus = read([{"id": 1, "data": data, "annotations": [{"result": RESULT}]}])
    for format in ("doccano", "prodigy", "tokens", "label-studio"):
        write_corpus(corpus.documents, tmp_path / "out.json", format)
        written = (tmp_path / "out.json").read_text()
        assert shown(read(written)) == EXPECTED
    (task,) = json.loads(written)
    assert (task["id"], task["data"]) == (1, data)
