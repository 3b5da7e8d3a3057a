import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import astral_allennlp
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.opening import open_backend
from astral_allennlp.tagging.onnx import backend, word_cache
from astral_allennlp.text.document import Document
from tests import ROOT

SAMPLE = ROOT / "fixtures/sample"
LINES = (SAMPLE / "unlabelled.jsonl").read_text(encoding="utf-8").splitlines()
TEXTS = [json.loads(line)["text"] for line in LINES]
AWKWARD = ["", " ", "Oslo", "😀 \u200b \ud800 李明 <b>Lima</b>", "x" * 5000, "Ana " * 1200]


@pytest.fixture(scope="module")
def archive():
    return ROOT / "fixtures/archives/student.tar.gz"


@pytest.fixture(scope="module")
def tagger(archive):
    return astral_allennlp.load(archive, probabilities=True)


@pytest.fixture
def folder(archive, tmp_path):
    with unpacked(archive) as members:
        return shutil.copytree(members, tmp_path / "model")


def test_it_predicts_what_the_torch_form_of_the_archive_does(archive, tagger):
    documents = list(map(tagger.read, [*TEXTS, *AWKWARD, " ".join(TEXTS * 8)]))
    ours, theirs = (
        each.predict(documents, probabilities=True, n_best=3)
        for each in (tagger.backend, open_backend(archive, "cpu", "auto"))
    )
    assert isinstance(tagger.backend, backend.OnnxBackend)
    assert sum(len(prediction.spans) for prediction in ours) > 100
    for a, b in zip(ours, theirs, strict=True):
        assert a.spans == b.spans
        assert [s.score for s in a.spans] == pytest.approx([s.score for s in b.spans], abs=1e-4)
        assert list(a.probabilities) == [pytest.approx(word, abs=1e-4) for word in b.probabilities]
        assert a.n_best[0].tags == b.n_best[0].tags
        logs = [[each.log_probability for each in side.n_best] for side in (a, b)]
        assert logs[0] == pytest.approx(logs[1], abs=1e-2)


def test_a_result_depends_on_no_other_text_thread_or_cached_word(archive, tagger, monkeypatch):
    texts = [*TEXTS, *AWKWARD] * 2
    expected = list(tagger.pipe(texts))
    monkeypatch.setattr(word_cache, "_MAX_WORDS", 100)  # fewer than some texts have
    monkeypatch.setattr(backend, "_CHAIN_NODES", 1000)
    forgetful = astral_allennlp.load(archive, probabilities=True)
    assert list(forgetful.pipe(texts[::-1], batch_size=3))[::-1] == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(forgetful, texts)) == expected


def test_the_words_that_it_remembers_are_bounded_in_number_and_size(archive, monkeypatch):
    monkeypatch.setattr(word_cache, "_MAX_WORDS", 100)
    monkeypatch.setattr(word_cache, "_MAX_CHARACTERS", 5000)
    student = astral_allennlp.load(archive).backend
    for number in range(300):
        rare = str(number) * (1 if number < 200 else 500)
        student.predict([Document.from_words([[rare, "the"]])])
        remembered = student.network._words._rows
        assert remembered["the"] <= 3  # it is never forgotten, and so never moves to the end
        assert len(remembered) <= 100 and len("".join(remembered)) <= 5000 + 1500


def test_it_survives_a_pickle_and_a_fork(tagger):
    text = f"{TEXTS[0]} Only the child will meet these words."
    expected = pickle.loads(pickle.dumps(tagger))(text)
    assert expected.entities
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(tagger(text) != expected)
    )
    child.start()
    child.join(timeout=60)
    child.kill()
    assert child.exitcode == 0


def test_a_saved_spacy_pipeline_carries_it(archive, tagger, tmp_path):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("astral", config={"model": str(archive)})
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert isinstance(loaded.get_pipe("astral").tagger.backend, backend.OnnxBackend)
    expected = [(entity.text, entity.label) for entity in tagger(TEXTS[0]).entities]
    assert [(ent.text, ent.label_) for ent in loaded(TEXTS[0]).ents] == expected != []


def test_python_the_commands_and_the_server_need_no_torch(archive, tagger, tmp_path):
    script = ROOT / "tests/without_torch.py"
    lite = ROOT / "fixtures/archives/lite.tar.gz"
    command = [sys.executable, script, archive, lite, SAMPLE / "unlabelled.jsonl"]
    unset = "ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME"
    variables = {name: value for name, value in os.environ.items() if name not in unset}
    variables["HOME"] = str(tmp_path)
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert not list(tmp_path.iterdir())  # where ONNX Runtime's telemetry would keep its id
    assert done.returncode == 0, done.stderr
    tags = json.loads(done.stdout.splitlines()[-1])
    assert tags == [list(result.tags) for result in tagger.pipe(TEXTS)]


def edit_chain(**changes):
    return lambda content: json.dumps(json.loads(content) | changes).encode()


@pytest.mark.parametrize(
    ("member", "damage", "cause"),
    [
        ("context.onnx", None, "it has no student/context.onnx"),
        ("context.onnx", lambda content: content[:-100], "damaged.*not an ONNX file"),
        ("context.onnx", lambda content: b"", "damaged"),
        ("words.onnx", lambda content: content.replace(b"Relu", b"Rule"), "damaged.*Rule"),
        ("words.onnx", lambda content: content.replace(b"Relu", b"Sqrt"), "damaged.*finite"),
        ("words.onnx", lambda content: content.replace(b"dense", b"other"), "damaged"),
        ("lexicon.npz", lambda content: content[:1000], "lexicon is damaged"),
        ("affixes.json", lambda content: content[:-1], "damaged"),
        ("chain.json", edit_chain(tags=["O"]), "damaged.*do not fit"),
        ("chain.json", edit_chain(format_version=99), "Upgrade"),
    ],
)
def test_a_damaged_member_gets_one_message(folder, member, damage, cause, capfd):
    path = folder / "student" / member
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(AstralError, match=cause):
        astral_allennlp.load(folder)
    assert capfd.readouterr() == ("", "")


def test_an_archive_with_a_wrong_checksum_is_refused(archive, tmp_path):
    content = bytearray(archive.read_bytes())
    content[-8] ^= 1
    (tmp_path / "model.tar.gz").write_bytes(content)
    with pytest.raises(AstralError, match="not a whole model archive"):
        astral_allennlp.load(tmp_path)


def test_another_device_goes_to_torch_and_a_wrong_precision_is_refused(archive):
    with pytest.raises(AstralError, match="device 'meta' cannot be used"):
        astral_allennlp.load(archive, device="meta")
    with pytest.raises(AstralError, match="precision must be"):
        astral_allennlp.load(archive, precision="half")
