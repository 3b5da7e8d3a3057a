"""A nested model, from its data to everything that shows its entities."""

import json
import re
from dataclasses import replace
from itertools import product

import pytest
import spacy
import torch

import astral_allennlp
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.text.document import Document, Sentence, Span
from tests import run_astral

CITIES = "Lima", "Oslo", "Paris", "London", "Rome"
#: For each sentence, its entities: one in another, one type in itself, two types, and crossing.
SHAPES = {
    "the Bank of {} closed": [(1, 4, "ORG"), (3, 4, "LOC")],
    "his friend 's mother left {}": [(0, 4, "PER"), (0, 2, "PER"), (5, 6, "LOC")],
    "{} won the match": [(0, 1, "ORG"), (0, 1, "LOC")],
    "we saw old {} harbour police": [(2, 5, "FAC"), (4, 6, "ORG"), (3, 4, "LOC")],
    "it rained in {} today": [(3, 4, "LOC")],
}
SENTENCES = [
    Sentence(tuple(shape.format(city).split())).with_spans(Span(*span) for span in spans)
    for city, (shape, spans) in product(CITIES, SHAPES.items())
]
SMALL = {"projection_dim": 48, "channels": 16, "hidden_size": 24, "dropout": 0, "folds": 0}
BANK = "the Bank of Lima closed"


def write(sentences, path):
    write_corpus([Document.from_sentences([each]) for each in sentences], path, "spans")
    return path


def listed(result):
    return [(entity.text, entity.label) for entity in result.entities]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    for split in "train", "dev":
        write(SENTENCES, folder / f"{split}.jsonl")
    return folder


@pytest.fixture(scope="module")
def run(data, tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    settings = {"encoder": tiny_encoder, "epochs": 8, "learning_rate": 0.02, **SMALL}
    astral_allennlp.train(data, folder, min_batches=50, **settings)
    return folder


@pytest.fixture(scope="module")
def tagger(run):
    return astral_allennlp.load(run, probabilities=True, n_best=2)


def test_it_learns_every_kind_of_overlap_and_tags_hold_the_outermost(tagger, run):
    for sentence in SENTENCES:
        result = tagger(list(sentence.words))
        found = [Span(each.token_start, each.token_end, each.label) for each in result.entities]
        assert found == list(sentence.all_spans)
    assert tagger(BANK).tags == tagger(BANK).n_best[0].tags == ("O", "B-ORG", "I-ORG", "I-ORG", "O")
    metrics = json.loads((run / "metrics.json").read_text())
    assert metrics["best_validation_recall-inner"] == metrics["best_validation_recall-outer"] == 1
    manifest = read_manifest(run)
    assert (manifest.depth, manifest.data["train"].entities) == (4, 55)
    assert manifest.calibration.entities == 55


def test_a_word_has_each_type_that_covers_it(tagger):
    word = tagger(BANK).probabilities[3]
    assert min(word["ORG"], word["LOC"]) > 0.9 > 0.1 > max(word["O"], word["PER"])


def test_an_inner_type_can_be_chosen_or_redacted_alone(run):
    assert astral_allennlp.load(run, types=["LOC"])(BANK).tags == ("O", "O", "O", "B-LOC", "O")
    assert astral_allennlp.load(run, redact=True)(BANK).text == "the [ORG] closed"
    hidden = astral_allennlp.load(run, redact=True, types=["LOC"])(BANK)
    assert hidden.text == "the Bank of [LOC] closed"


def test_a_rule_nests_with_the_models_entities_and_wins_the_same_words(run, tmp_path):
    (rules := tmp_path / "rules.csv").write_text("label,pattern,regex\nKIND,Bank,\nCITY,Lima,\n")
    found = listed(astral_allennlp.load(run, rules=rules)(BANK))
    assert found == [("Bank of Lima", "ORG"), ("Bank", "KIND"), ("Lima", "CITY")]


def test_spacy_gets_every_span_and_the_outermost_as_ents(run):
    nlp = spacy.blank("en")
    nlp.add_pipe("astral", config={"model": str(run)})
    doc = nlp(BANK)
    assert [span.text for span in doc.spans["astral"]] == ["Bank of Lima", "Lima"]
    assert [span.text for span in doc.ents] == ["Bank of Lima"]
    assert all(span._.astral_score > 0.5 for span in doc.spans["astral"])


def test_a_notebook_shows_one_mark_inside_the_other(tagger):
    html = re.sub(r"<mark.*?>", "[", tagger(BANK)._repr_html_()).replace("</mark>", "]")
    assert re.sub("<.*?>", "", html) == "the [Bank of [LimaLOC]ORG] closed"


def test_its_output_is_shown_and_scored_whole(run, data, tmp_path):
    def astral(*arguments):
        return run_astral(list(map(str, arguments)))

    shown = "the [Bank of [Lima]LOC]ORG closed"
    assert shown in astral("tag", "--text", BANK, "--model", run, "--to", "text").stdout
    astral("tag", data / "dev.jsonl", "--model", run, "-o", tagged := tmp_path / "tagged.jsonl")
    assert shown in astral("show", tagged).stdout
    result = json.loads(astral("score", data / "dev.jsonl", tagged, "--nested", "--json").stdout)
    assert (result["correct"], result["f1"], result["warnings"]) == (55, 1, [])


def test_an_entity_that_holds_no_other_is_repeated_in_the_layers_below(tagger):
    by_layer = tagger.backend.model._as_flat_sentences
    mother, friend, city = Span(0, 4, "PER"), Span(0, 2, "PER"), Span(5, 6, "LOC")
    assert [each.spans for each in by_layer(SENTENCES[1])] == [
        (mother, city),
        *[(friend, city)] * 3,
    ]
    # Where other types were not looked for, any entity may hold one.
    _, second, third, _ = by_layer(replace(SENTENCES[1], known_types=frozenset({"PER", "LOC"})))
    assert (second.spans, second.unknown) == ((friend,), {5})
    assert (third.spans, third.unknown) == ((), {0, 1, 5})


def test_partial_labels_leave_every_layer_open(tagger):
    model, sentence = tagger.backend.model, SENTENCES[0]
    torch.manual_seed(0)
    encoded = torch.randn(1, 5, model.emissions.in_features)
    chain = model._chain(encoded, torch.ones(1, 5, dtype=torch.bool))

    def loss(labelled):
        return model.loss(chain, model.tags.paths([labelled], 5), [labelled]).item()

    unknown = Sentence(sentence.words, unknown=frozenset(range(5)))
    only_orgs = replace(sentence.flattened(), known_types=frozenset({"ORG"}))
    assert loss(unknown) == pytest.approx(0, abs=1e-4)
    assert 0 < loss(only_orgs) < min(loss(sentence), loss(sentence.flattened()))


def test_a_run_goes_on_from_it_with_a_new_inner_type_but_cannot_keep_unlabelled_types(
    run, tmp_path
):
    more = SENTENCES[0].with_spans([*SENTENCES[0].all_spans, Span(1, 2, "KIND")])
    quick = {"start": run, "epochs": 1, "min_batches": 1, "folds": 0}
    whole = write([more, *SENTENCES[1:]], tmp_path / "whole.jsonl")
    later = astral_allennlp.train(whole, tmp_path / "later", **quick)
    assert "KIND" in later.labels and ("Lima", "LOC") in listed(later(BANK))
    with pytest.raises(AstralError, match="does not label FAC, PER, and a nested model cannot"):
        astral_allennlp.train(
            write([more] * 2, tmp_path / "part.jsonl"), tmp_path / "part", **quick
        )


@pytest.mark.parametrize(
    ("depth", "warning"),
    [(1, "25 entities overlap a longer one.* nested.jsonnet"), (2, "1 entities .* depth=3 would")],
)
def test_the_reader_counts_what_the_model_cannot_learn(tmp_path, caplog, depth, warning):
    deep = Sentence(("a", "b", "c")).with_spans(Span(0, end, "X") for end in (1, 2, 3))
    path = write(SENTENCES if depth == 1 else [deep], tmp_path / "data.jsonl")
    list(NerReader(depth=depth).read(str(path)))
    assert re.search(warning, caplog.text)
    caplog.clear()
    list(NerReader(depth=3).read(str(path)))
    assert "warning" not in caplog.text


@pytest.mark.parametrize(("depth", "advice"), [(4, ". depth=16 would learn 12"), (16, "")])
def test_the_advice_stays_within_the_deepest_model(tmp_path, caplog, depth, advice):
    deep = Sentence(("a",) * 40).with_spans(Span(0, end, "X") for end in range(1, 41))
    list(NerReader(depth=depth).read(str(write([deep], tmp_path / "data.jsonl"))))
    assert caplog.messages[-1].endswith(f"the model cannot learn them{advice}")


def test_it_cannot_have_a_teacher(data, run, tiny_encoder, tmp_path):
    teaching = {"unlabelled": ["the Bank of Pune closed"], "unlabelled_teacher": run}
    with pytest.raises(AstralError, match="a nested model cannot have one"):
        astral_allennlp.train(data, tmp_path, "nested", encoder=tiny_encoder, **teaching, **SMALL)
