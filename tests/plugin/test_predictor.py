import gzip
import json
import random
import shutil
from itertools import product
from math import exp

import pytest
import torch
from allennlp.predictors import Predictor

from astral_allennlp.corpus.schemes import decode
from astral_allennlp.errors import AstralError
from astral_allennlp.sources import text_files
from astral_allennlp.tagging.backend import Alternative
from astral_allennlp.tagging.batching import read_ahead
from astral_allennlp.tagging.n_best import best_combinations

STORY = "Ana Silva left Lima for Oslo. The Swedish club Northgate met Silva in Rome."


@pytest.fixture(scope="module")
def names(train, tmp_path_factory):
    """A model that knows Ana and Lima anywhere. Its training data and cache are then taken away."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("names")
    rows = ["Ana\tB-PER\n", "Lima\tB-LOC\n", "Ana\tB-PER\nSilva\tI-PER\n"]
    rows += [f"{word}\tO\n" for word in ("met", "the", "the", "the", ".", "x" * 40, "🙂", "in")]
    sentences = ("".join(rng.choices(rows, k=rng.randint(1, 40))) for _ in range(200))
    (folder / "train.conll").write_text("\n".join(sentences), encoding="utf-8")
    run = train(overrides={"trainer.num_epochs": 2}, ASTRAL_DATA=folder, ASTRAL_CACHE=folder)
    shutil.rmtree(folder)
    return Predictor.from_path(run / "model.tar.gz")


def found(result):
    for entity in result["entities"]:
        assert result["text"][entity["start"] : entity["end"]] == entity["text"]
    return [entity["text"] for entity in result["entities"]]


def test_a_record_has_the_promised_shape(names):
    result = names.predict_json({"id": 7, "meta": {"a": None}, "text": "Ana met Lima."})
    assert all(0.5 < entity.pop("score") <= 1 for entity in result["entities"])
    assert result == {
        "id": 7,
        "meta": {"a": None},
        "text": "Ana met Lima.",
        "words": ["Ana", "met", "Lima", "."],
        "tags": ["B-PER", "O", "B-LOC", "O"],
        "entities": [
            {"text": "Ana", "label": "PER", "start": 0, "end": 3, "token_start": 0, "token_end": 1},
            {
                "text": "Lima",
                "label": "LOC",
                "start": 8,
                "end": 12,
                "token_start": 2,
                "token_end": 3,
            },
        ],
    }


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("Ana  met\tAna", ["Ana", "Ana"]),
        ("🙂 Ana met 🙂Lima", ["Ana", "Lima"]),
        ("met Ana\nSilva in Lima", ["Ana\nSilva", "Lima"]),
        ("x" * 5000 + " met Lima", ["Lima"]),
        ("", []),
        ("   ", []),
    ],
    ids=["spaces", "emoji", "line break", "long token", "empty", "blank"],
)
def test_offsets_are_exact(names, text, entities):
    assert found(names.predict_json({"text": text})) == entities


def test_a_joiner_before_a_name_shifts_no_offset(names):
    result = names.predict_json({"sentence": "\u200c met Ana"})
    assert found(result)[-1] == "Ana"
    assert result["entities"][-1]["start"] == 6


@pytest.mark.parametrize("stop", [".", "the"], ids=["in sentences", "in one sentence"])
def test_nothing_is_cut_off_twenty_thousand_words(names, stop):
    # Nine words a repeat, so names fall on every kind of window edge.
    text = f"the Ana Silva met the the in the {stop} " * 2223 + "Lima"
    assert found(names.predict_json({"text": text})) == ["Ana Silva"] * 2223 + ["Lima"]


@pytest.mark.parametrize(
    "tokens", [["Oslo-based", "firm"], ["in", "", "\u200b", "Rome"], ["Al"], []]
)
def test_tokens_are_never_split_again(predictor, tokens):
    result = predictor.predict_json({"tokens": tokens})
    assert (result["words"], result["text"]) == (tokens, " ".join(tokens))
    assert len(result["tags"]) == len(tokens)
    assert all(0 <= entity["score"] <= 1 for entity in result["entities"])


def test_token_positions_run_through_a_document(names):
    result = names.predict_json({"sentences": [["the", "Ana"], [], ["met", "Lima"]]})
    assert [(e["token_start"], e["start"]) for e in result["entities"]] == [(1, 4), (3, 12)]


def test_words_beside_a_text_are_placed_in_it_and_no_words_give_way_to_it(names):
    placed = names.predict_json({"text": " Ana  met\nLima", "tokens": ["Ana", "met", "Lima"]})
    assert [entity["start"] for entity in placed["entities"]] == [1, 10]
    assert found(names.predict_json({"text": "met Lima", "tokens": []})) == ["Lima"]


def test_a_full_batch_is_given_before_the_next_item_is_asked_for():
    items = iter("abc")
    assert next(read_ahead(items, len, batch_size=1)) == ["a"]
    assert next(items) == "b"


def test_a_records_own_fields_are_never_lost(predictor):
    record = {"text": "Hi", "tokens": [{"id": 0}], "tags": ["news"], "input_tags": 1, "error": 2}
    result = predictor.predict_json(record)
    assert (result["tokens"], result["input_tags"]) == ([{"id": 0}], 1)
    assert (result["input_input_tags"], result["input_error"]) == (["news"], 2)


def test_neither_batch_nor_earlier_records_change_a_result(predictor):
    a, b = {"text": STORY}, {"text": "Silva is a town. " * 9}
    together = predictor.predict_batch_json([a, b, a])
    assert found(together[0])
    assert together == [predictor.predict_json(record) for record in (a, b, a)]


def test_a_threshold_drops_entities_and_their_tags(archive, predictor):
    entities = predictor.predict_json({"text": STORY})["entities"]
    threshold = min(entity["score"] for entity in entities) + 0.001
    strict = Predictor.from_archive(archive, extra_args={"threshold": threshold})
    result = strict.predict_json({"text": STORY})
    assert result["entities"] == [entity for entity in entities if entity["score"] > threshold]
    assert len(decode(result["tags"])) == len(result["entities"])


def test_scores_are_the_sums_over_all_taggings(archive, monkeypatch):
    # Held back from `O`, so that there are entities, and doubt about them.
    bias = archive.model.emissions.bias
    outside = torch.tensor([name == "O" for name in archive.model.tags.names])
    monkeypatch.setattr(bias, "data", bias.data - 20 * outside)
    monkeypatch.setattr(archive.model, "manifest", None)  # and so no calibration
    full = Predictor.from_archive(archive, extra_args={"n_best": 100, "probabilities": True})
    result = full.predict_json({"tokens": ["Oslo", "Lima"]})
    taggings = [(each["tags"], exp(each["log_probability"])) for each in result["n_best"]]
    assert len(taggings) == 5 * 5 + 4  # each word alone, or both as one entity, of four types
    assert taggings[0][0] == result["tags"]
    assert sum(p for _, p in taggings) == pytest.approx(1, abs=1e-3)
    for word, probabilities in enumerate(result["probabilities"]):
        for label, p in probabilities.items():
            expected = sum(p for tags, p in taggings if (tags[word][2:] or "O") == label)
            assert p == pytest.approx(expected, abs=1e-3)
    assert result["entities"]
    for entity in result["entities"]:
        span = entity["token_start"], entity["token_end"], entity["label"]
        holding = (p for t, p in taggings if span in [(s.start, s.end, s.label) for s in decode(t)])
        assert entity["score"] == pytest.approx(sum(holding), abs=1e-3)


def test_a_documents_n_best_are_the_best_combinations_of_its_sentences():
    scores = [(-0.1, -2.0, -3.5), (-0.5, -0.9), (-0.2, -1.7, -1.8)]
    sentences = [[Alternative((f"{p}", "O"), p) for p in row] for row in scores]
    expected = sorted(product(*scores), key=sum, reverse=True)[:5]
    best = best_combinations(sentences, 5)
    assert [each.tags[::2] for each in best] == [tuple(map(str, row)) for row in expected]


@pytest.mark.parametrize("options", [{"treshold": 0.5}, {"threshold": 50}, {"n_best": -1}])
def test_a_wrong_option_is_named(archive, options):
    with pytest.raises(AstralError, match=next(iter(options))):
        Predictor.from_archive(archive, extra_args=options)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "a', "not one whole JSON record"),
        (b'{"body": "a"}', 'needs "text", "tokens" or "sentences"'),
        (b'{"tokens": "a b"}', '"tokens" must be a list of strings'),
        (b'{"sentences": ["a"]}', '"sentences" must be a list of lists'),
        (b'{"text": null}', '"text" must be a string'),
        (b'["a"]', "must be a JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (json.dumps({"tokens": ["a"] * 50_001}).encode(), "the limit is 50,000"),
        (b'{"text": "' + b"a " * 400_000 + b'"}', "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_gets_an_error_record_and_spoils_no_other(
    predictor, tmp_path, monkeypatch, line, cause
):
    monkeypatch.setattr(text_files, "MAX_LINE_LENGTH", 300_000)
    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_bytes(b'{"text": "Hi"}\n\n' + line + b'\n{"text": "Bye"}')
    with pytest.raises(AstralError, match="in.jsonl:3: "):
        predictor.predict_file(str(source), str(target))
    first, error, last = map(json.loads, target.read_text().splitlines())
    assert (first["words"], last["words"]) == (["Hi"], ["Bye"])
    assert error.keys() == {"error", "line"}
    assert error["line"] == 3
    assert cause in error["error"]


def test_a_byte_that_is_not_utf8_fails_the_file_with_its_line(predictor, tmp_path):
    (tmp_path / "in.jsonl").write_bytes(b'{"text": "Hi"}\n\n{"text": "caf\xe9"}')
    with pytest.raises(AstralError, match="in.jsonl:3: this is not UTF-8 text; save it as UTF-8"):
        predictor.predict_file(str(tmp_path / "in.jsonl"), str(tmp_path / "out.jsonl"))


@pytest.mark.parametrize("name", ["in.jsonl", "in.jsonl.gz"])
def test_a_file_as_windows_saves_it_is_read_and_written_unescaped(predictor, tmp_path, name):
    content = '\ufeff{"text": "北京"}\r\n\r\n{"text": "\\ud800\u2028"}\r\n'.encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    predictor.predict_file(str(tmp_path / name), str(tmp_path / "out.gz"))
    lines = gzip.decompress((tmp_path / "out.gz").read_bytes()).splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["北京", "\ud800\u2028"]
    assert "北京".encode() in lines[0]


def test_a_file_is_streamed_and_gets_its_name_once_it_is_whole(predictor, tmp_path, monkeypatch):
    source, target, written = tmp_path / "in", tmp_path / "out", []
    source.write_text('{"tokens": []}\n' * 2500)
    tag = predictor.tagger.try_to_tag

    def spy(documents):
        [unfinished] = tmp_path.glob(".*.part/out")
        written.append(unfinished.read_text().count("\n"))
        assert not target.exists()
        return tag(documents)

    monkeypatch.setattr(predictor.tagger, "try_to_tag", spy)
    predictor.predict_file(str(source), str(target))
    assert written == [0, 1000, 2000]
    assert target.read_text().count("\n") == 2500
