import json

import pytest

from astral_allennlp.corpus.reading import ReadOptions, read_corpus
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.errors import AstralError

ANA = {"label": "PER", "start": 0, "end": 3, "token_start": 0, "token_end": 1, "score": 0.9}
LIMA = {"label": "LOC", "start": 10, "end": 14, "token_start": 3, "token_end": 4, "score": 0.5}
PREDICTION = {
    "id": 7,
    "text": "Ana left. Lima won.",
    "words": ["Ana", "left", ".", "Lima", "won", "."],
    "tags": ["B-PER", "O", "O", "B-LOC", "O", "O"],
    "entities": [ANA, LIMA],
}
NOTHING = {"text": "hi", "words": ["hi"], "tags": ["O"], "entities": []}


def scores(corpus):
    return [span.score for d in corpus.documents for s in d.sentences for span in s.spans]


def test_raw_text_gets_its_sentences_back_and_its_entities_keep_their_scores(read, shown):
    empty = {"text": "", "words": [], "tags": [], "entities": []}
    corpus = read([{"error": "no text", "line": 1}, PREDICTION, empty])
    assert shown(corpus) == ["[PER Ana] left .", "[LOC Lima] won ."]
    assert (corpus.format, scores(corpus)) == ("predictions", [0.9, 0.5])
    assert ["data:1: error records" in str(warning) for warning in corpus.warnings] == [True]


def test_given_sentences_and_tokens_are_kept_and_gold_tags_beside_them_are_not_read(read, shown):
    words = PREDICTION["words"]
    given = {"sentences": [words[:1], words[1:]], "ner_tags": [["O"], ["O"] * 5]}
    assert shown(read([PREDICTION | given])) == ["[PER Ana]", "left . [LOC Lima] won ."]
    tokens = {"text": " ".join(words), "entities": [ANA, LIMA | {"start": 11, "end": 15}]}
    assert shown(read([PREDICTION | tokens])) == ["[PER Ana] left . [LOC Lima] won ."]


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        ([LIMA], ["LOC:Lima"]),
        ([], []),
        ([ANA | {"label": "ORG"}], ["ORG:Ana"]),
        ([ANA, {"start": 15, "end": 18, "label": "X"}], ["PER:Ana", "X:won"]),
        ([LIMA | {"end": 12}], ["LOC:Li"]),
    ],
    ids=["filtered", "emptied", "relabelled", "added to", "cuts a word"],
)
def test_entities_are_the_truth_unless_tags_are_asked_for(read, entities, edited, expected):
    records = [PREDICTION | {"entities": edited}]
    assert entities(read(records)) == expected
    assert entities(read(records, tag_column="tags")) == ["PER:Ana", "LOC:Lima"]


def test_label_studio_gets_predictions_with_scores(read, tmp_path):
    assert write_corpus(read([PREDICTION]).documents, tmp_path / "a.json", "label-studio") == []
    (task,) = json.loads((tmp_path / "a.json").read_text())
    (prediction,) = task["predictions"]
    assert "annotations" not in task and task["data"] == {"id": 7, "text": PREDICTION["text"]}
    assert [(r["value"]["text"], r["score"]) for r in prediction["result"]] == [
        ("Ana", 0.9),
        ("Lima", 0.5),
    ]


def test_prodigy_gets_tasks_with_no_answer_which_are_gold_once_answered(read, tmp_path):
    assert write_corpus(read([PREDICTION, NOTHING]).documents, tmp_path / "a", "prodigy") == []
    first, second = map(json.loads, (tmp_path / "a").read_text().splitlines())
    assert "answer" not in first and [span["score"] for span in first["spans"]] == [0.9, 0.5]
    (document,) = read([first | {"answer": "accept"}, second]).documents
    assert (document.predicted, document.fields) == (False, {"id": 7})


@pytest.mark.parametrize("records", [[PREDICTION], [NOTHING]], ids=["entities", "none"])
@pytest.mark.parametrize(("format", "key"), [("label-studio", "predictions"), ("prodigy", "spans")])
def test_suggestions_are_never_gold_but_are_read_as_advised(read, tmp_path, format, key, records):
    corpus = read(records)
    write_corpus(corpus.documents, tmp_path / "a", format)
    with pytest.raises(AstralError, match=f"no labelled sentences.*--tag-column {key}"):
        read_corpus(tmp_path / "a")
    found = read_corpus(tmp_path / "a", ReadOptions(tag_column=key))
    assert (found.documents, scores(found)) == (corpus.documents, scores(corpus))
    assert found.documents[0].predicted


@pytest.mark.parametrize(
    ("format", "key"),
    [("prodigy", "answer"), ("prodigy", "Answer"), ("label-studio", "annotations")],
)
def test_a_field_of_the_users_never_passes_for_a_review(read, tmp_path, format, key):
    documents = read([PREDICTION | {key: "accept"}]).documents
    assert write_corpus(documents, tmp_path / "a", format) == []
    assert f'"input_{key}": "accept"' in (tmp_path / "a").read_text()
    with pytest.raises(AstralError, match="no labelled sentences"):
        read_corpus(tmp_path / "a")


@pytest.mark.parametrize("format", ["tokens", "gliner", "spans", "doccano", "prodigy"])
def test_fields_with_the_names_of_a_formats_keys_are_kept(read, tmp_path, format):
    fields = {"answer": "no", "label": "news", "labels": ["sport"], "ner": 2, "annotation_id": 3}
    losses = write_corpus(read([PREDICTION | fields]).documents, tmp_path / "a", format)
    assert not any("fields" in loss for loss in losses)
    document = read_corpus(tmp_path / "a", ReadOptions(unreviewed=True)).documents[0]
    assert {k.removeprefix("input_"): v for k, v in document.fields.items()} == {"id": 7, **fields}


def test_a_format_that_cannot_mark_suggestions_says_so(read, tmp_path):
    losses = write_corpus(read([PREDICTION]).documents, tmp_path / "a", "doccano")
    assert [loss[:26] for loss in losses] == ["the entities' scores", "that the entities are only"]


def test_scored_spans_in_a_table_are_predictions_too(read):
    cell = json.dumps([ANA]).replace('"', '""')
    assert read(f'text,entities\nAna left,"{cell}"\n').documents[0].predicted
