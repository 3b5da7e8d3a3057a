import dataclasses
import json
import multiprocessing
import pickle
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from html.parser import HTMLParser
from itertools import count, islice

import pytest
import torch

import astral_allennlp
from astral_allennlp import AstralError, Entity
from astral_allennlp.corpus.reading import read_corpus
from tests import ROOT, on_a_gpu


def test_every_entity_is_its_slice_of_the_text_and_of_the_words(tagger, texts):
    text = f"😀  {texts[0]}\t{texts[1]}"
    result = tagger(text)
    assert result.text == text and result.entities
    for entity in result.entities:
        assert text[entity.start : entity.end] == entity.text
        assert "".join(result.words[entity.token_start : entity.token_end]) == "".join(
            entity.text.split()
        )
        assert result.tags[entity.token_start] == f"B-{entity.label}"
        assert entity.label in tagger.labels


@pytest.mark.parametrize(
    "given, words",
    [
        ("Ana left Lima.", ("Ana", "left", "Lima", ".")),
        (["Oslo-based", "firm."], ("Oslo-based", "firm.")),
        (("Oslo-based", "firm."), ("Oslo-based", "firm.")),
        ([("Ana", "left."), ["Bo"]], ("Ana", "left.", "Bo")),
        ({"tokens": ["a b"], "id": 3}, ("a b",)),
        ("", ()),
        ([], ()),
    ],
)
def test_it_takes_text_words_sentences_and_records(tagger, given, words):
    result = tagger(given)
    assert result.words == words and len(result.tags) == len(words)


@pytest.mark.parametrize(
    "given, cause",
    [
        (None, "not the NoneType"),
        (float("nan"), "not the float nan"),
        (b"Ana", "not the bytes"),
        (["Ana", 3], "list of strings"),
        ([["Ana"], "left"], "list of lists"),
        ({"body": "Ana"}, 'needs "text"'),
    ],
)
def test_anything_else_is_refused_with_its_cause(tagger, given, cause):
    with pytest.raises(AstralError, match=cause):
        tagger(given)


def test_a_result_is_frozen_hashable_and_keeps_a_records_own_fields(tagger, texts):
    result = tagger({"id": 7, "n_best": "mine", "text": texts[0]})
    assert result.fields == {"id": 7, "n_best": "mine"} and result.n_best is None
    assert len({result, pickle.loads(pickle.dumps(result))}) == 1
    for frozen in result, result.entities[0]:
        with pytest.raises(dataclasses.FrozenInstanceError):
            frozen.text = ""


def test_options_give_the_record_that_the_command_writes(allennlp, tiny_archive, texts, tmp_path):
    options = {"threshold": 0.8, "n_best": 2, "probabilities": True}
    record = {"id": 1, "text": " ".join(texts)}
    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps(record))
    extra = "--predictor-args", json.dumps(options)
    allennlp("predict", tiny_archive, source, "--output-file", target, "--silent", *extra)
    result = astral_allennlp.load(tiny_archive, **options)(record)
    assert result.to_dict() == json.loads(target.read_bytes())
    assert result.n_best[0].score >= result.n_best[1].score


def test_pipe_reads_no_further_than_one_batch(tagger):
    numbers = count()
    results = tagger.pipe((f"Room {number}" for number in numbers), batch_size=4)
    assert [result.text for result in islice(results, 5)] == [f"Room {n}" for n in range(5)]
    assert next(numbers) == 8


def test_pipe_gives_every_result_before_a_bad_text_and_names_its_position(tagger):
    results = tagger.pipe(["a", "b", None, "c"])
    assert [next(results).text, next(results).text] == ["a", "b"]
    with pytest.raises(AstralError, match=r"texts\[2\]"):
        next(results)


@pytest.mark.parametrize("arguments", [("Ana",), ({"text": "Ana"},), (["Ana"], 0)])
def test_pipe_refuses_one_text_or_an_empty_batch_at_once(tagger, arguments):
    with pytest.raises(AstralError):
        tagger.pipe(*arguments)


def test_threads_and_batches_give_what_single_calls_do(tagger, texts):
    alone = list(map(tagger, texts))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger, texts * 4)) == alone * 4
    assert [result.tags for result in tagger.pipe(texts)] == [result.tags for result in alone]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_forked_process_can_use_a_tagger_that_has_run_on_several_threads(tagger, texts, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    text = " ".join(texts * 4)
    tags = tagger(text).tags
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(tagger(text).tags != tags)
    )
    child.start()
    request.addfinalizer(child.kill)
    child.join(60)
    assert child.exitcode == 0


def test_a_pickled_tagger_keeps_its_options(tiny_archive):
    copy = pickle.loads(pickle.dumps(astral_allennlp.load(tiny_archive, n_best=2)))
    assert len(copy("Ana left.").n_best) == 2


def test_a_notebook_is_given_text_as_text(tagger):
    text, label = "<script>a</script> & <i>Bo</i>", '"><img>'
    entities = (Entity("<i>Bo</i>", label, 21, 30, 0, 1, 0.5),)
    result = dataclasses.replace(tagger(text), entities=entities, _labels=(label,))
    parser, tags, shown = HTMLParser(), [], []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), shown.append
    parser.feed(result._repr_html_())
    assert tags == ["div", "mark", "b"]
    assert shown == ["<script>a</script> & ", "<i>Bo</i>", label]


def test_a_runs_folder_loads_finished_or_not(tagger, tiny_run, texts, tmp_path):
    unfinished = shutil.copytree(tiny_run, tmp_path / "run", ignore=shutil.ignore_patterns("*.gz"))
    for folder in tiny_run, str(unfinished):
        assert astral_allennlp.load(folder)(texts[0]) == tagger(texts[0])


@pytest.mark.parametrize(
    "name, cause",
    [
        ("missing", "does not exist"),
        ("empty", "holds no model.tar.gz"),
        ("notes.txt", "not a model archive"),
        ("cut.tar.gz", "not a whole model archive"),
        ("other.tar.gz", "not one of our models"),
    ],
)
def test_what_is_no_model_gets_one_message(tiny_archive, tmp_path, name, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("Ana B-PER")
    (tmp_path / "cut.tar.gz").write_bytes(tiny_archive.read_bytes()[:5000])
    with tarfile.open(tmp_path / "other.tar.gz", "w:gz") as other:
        other.add(tmp_path / "notes.txt", "notes.txt")
    with pytest.raises(AstralError, match=cause) as raised:
        astral_allennlp.load(tmp_path / name)
    assert name in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize("device", ["gpu", "cuda:99", "meta"])
def test_a_device_that_is_not_there_gets_a_message(tiny_archive, device):
    with pytest.raises(AstralError, match=f"device '{device}' cannot be used"):
        astral_allennlp.load(tiny_archive, device=device)


CALLER = """
import sys
assert "astral_allennlp.deploy" not in sys.modules
import logging, random, numpy, torch, astral_allennlp

def state():
    loggers = logging.root, logging.getLogger("allennlp")
    return (
        [(logger.level, list(logger.handlers)) for logger in loggers], logging.getLoggerClass(),
        random.getstate(), numpy.random.get_state()[1].tolist(), torch.get_rng_state().tolist(),
        torch.is_grad_enabled(), sys.stdout, sys.stderr, sys.excepthook,
    )

logging.basicConfig(level=logging.DEBUG)
before = state()
assert astral_allennlp.load(sys.argv[1])("Ana left Lima. Bo stayed.").words
assert state() == before
"""


def test_a_program_sees_no_output_and_keeps_its_logging_and_random_state(tiny_archive):
    done = subprocess.run([sys.executable, "-c", CALLER, tiny_archive], capture_output=True)
    assert (done.stderr.decode(), done.stdout.decode(), done.returncode) == ("", "", 0)


def test_int8_gives_the_same_entities_with_scores_within_a_twentieth(tiny_archive):
    train = read_corpus(ROOT / "fixtures/sample/train.conll")
    words = [sentence.words for sentence in train.documents[0].sentences]
    plain, quick = (
        astral_allennlp.load(tiny_archive, precision=name, probabilities=True)(words)
        for name in ("auto", "int8")
    )
    pairs = zip(plain.probabilities, quick.probabilities, strict=True)
    assert 0 < max(abs(a[label] - b[label]) for a, b in pairs for label in a) < 0.05
    assert plain.entities and plain.tags == quick.tags


@on_a_gpu
def test_a_model_trained_on_a_gpu_tags_alike_there_and_on_the_cpu(train):
    run = train(overrides={"trainer.cuda_device": 0})
    text = "Amara Lindgren joined Northgate Robotics in Copenhagen."
    on_gpu, on_cpu = (astral_allennlp.load(run, device=name)(text) for name in ("cuda", "cpu"))
    assert on_gpu.entities and on_gpu.tags == on_cpu.tags


def test_a_process_that_is_sent_a_tagger_for_every_task_loads_it_once(tagger):
    first, second = (pickle.loads(pickle.dumps(tagger)) for _ in range(2))
    assert first is second and isinstance(first, astral_allennlp.Tagger)
