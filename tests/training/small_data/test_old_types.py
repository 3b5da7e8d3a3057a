import json

import pytest
import torch

from astral_allennlp import load, train
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.schemes import possible_tags
from astral_allennlp.tagging.backend import Prediction
from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.training.small_data.old_types import _parent_types, fill_in
from tests import ROOT

FIXTURES = ROOT / "fixtures"


def test_only_confident_answers_fill_in_and_the_sentences_own_labels_win():
    words = ("Ana", "met", "Bo", "in", "Lima", "Zinc", "Co", "Oslo")
    sentence = Sentence(words, (Span(5, 6, "CHEM"),), known_types=frozenset({"CHEM", "LOC"}))
    spans = Span(0, 1, "PER", 0.99), Span(2, 3, "PER", 0.6), Span(4, 5, "LOC", 0.99)
    person = [0.99, 0.01, 0.6, 0, 0, 0.99, 0.99, 0.3]
    prediction = Prediction(
        (*spans, Span(5, 7, "PER", 0.99)), tuple({"PER": share} for share in person)
    )
    filled = fill_in(sentence, prediction, frozenset({"PER", "LOC"}), 0.9, ["CHEM", "LOC", "PER"])
    unsure = {"O", "B-PER", "I-PER", "E-PER", "S-PER"}
    expected = [{"S-PER"}, {"O"}, unsure, {"O"}, {"O"}, {"S-CHEM"}, unsure, unsure]
    assert possible_tags(filled, ["CHEM", "LOC", "PER"]) == expected


def test_an_old_type_is_the_parent_of_a_new_one_that_it_mostly_covers():
    labelled = [Sentence(("x",), (Span(0, 1, label),)) for label in ["CITY"] * 3 + ["CHEM"] * 3]
    answers = [("LOC", 0.99), ("LOC", 0.99), ("PER", 0.99), ("ORG", 0.99), ("ORG", 0.5), ("PER", 1)]
    predictions = [Prediction((Span(0, 1, *answer),)) for answer in answers]
    assert _parent_types(labelled, predictions) == {"LOC"}


@pytest.fixture(scope="module")
def sentences():
    documents = read_corpus(FIXTURES / "sample/train.conll").documents
    return [list(s.words) for document in documents for s in document.sentences if s.spans][:16]


@pytest.fixture(scope="module")
def records(sentences):
    """The names that the tiny model knows, unlabelled, beside a new type."""
    return [
        {"tokens": [*words, "zinc"], "ner_tags": ["O"] * len(words) + ["B-CHEM"]}
        for words in sentences
    ]


def entities(tagger, records):
    tagged = tagger.pipe({"tokens": record["tokens"]} for record in records)
    return {(n, e.token_start, e.label) for n, each in enumerate(tagged) for e in each.entities}


def memory(run):
    weights = torch.load(run / "best.th")
    return {
        key for name in weights if name.endswith("memory.keys") for key in weights[name].tolist()
    }


@pytest.mark.parametrize("declared", [False, True])
def test_a_new_type_joins_the_old_ones_unless_the_data_says_that_there_are_none(
    tiny_run, records, tmp_path, capsys, declared
):
    earlier = load(tiny_run)
    types = ["CHEM", *earlier.labels] if declared else None
    settings = {"epochs": 1, "min_batches": 60, "learning_rate": 0.02, "adversary": None}
    data = {"train": records, "dev": records[:2]}
    tagger = train(data, tmp_path, start=tiny_run, known_types=types, **settings)
    before, after = entities(earlier, records), entities(tagger, records)
    assert {(n, len(r["tokens"]) - 1, "CHEM") for n, r in enumerate(records)} <= after
    kept = len(before & after) / len(before)
    assert kept < 0.2 if declared else kept > 0.7
    assert ("the earlier model keeps those types" in capsys.readouterr().out) != declared
    assert memory(tmp_path) > memory(tiny_run)
    if not declared:  # names that dev does not label are no mistakes
        assert read_manifest(tmp_path).scores["dev"].precision == 1


@pytest.mark.parametrize("name", ["lite", "he_sun"])
def test_a_run_takes_its_network_from_an_archive_of_the_first_release(name, tmp_path, capsys):
    archive = FIXTURES / f"archives/{name}.tar.gz"
    records = [{"tokens": [word, "了"], "ner_tags": ["B-NEW", "O"]} for word in "甲乙丙"]
    tagger = train(records, tmp_path, start=archive, epochs=1, min_batches=0)
    assert set(tagger.labels) == {"NEW", *read_manifest(archive).labels}
    assert "its own pretrained vectors" not in capsys.readouterr().out


def test_the_language_stays_until_another_is_named(tiny_run, tmp_path):
    records = [{"text": f"{name} llegó.", "label": [[0, 3, "PER"]]} for name in ("Ana", "Eva")]
    start, languages = tiny_run, []
    for n, settings in enumerate([{"language": "es"}, {}, {"language": "en"}]):
        run = tmp_path / str(n)
        tagger = train(records, run, start=start, epochs=1, min_batches=0, **settings)
        stored = json.loads((run / "vocabulary/tokeniser_labels.txt").read_text())
        languages.append({stored["language"], read_manifest(tagger.path).tokeniser.language})
        start = run
    assert languages == [{"es"}, {"es"}, {"en"}]
