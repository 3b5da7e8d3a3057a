"""A model over a frozen transformer, on ONNX Runtime. The oracle is its torch form."""

import json
import shutil

import pytest
from allennlp.common.util import import_module_and_submodules
from allennlp.models.archival import load_archive

import astral_allennlp
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.archive.reading import read_members, unpacked
from astral_allennlp.deploy.export import export_model
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.opening import open_backend
from astral_allennlp.tagging.onnx.transformer import EncoderSettings, TransformerNetwork
from astral_allennlp.text.document import Document
from astral_allennlp.training.onnx_export import export_graphs
from tests import ROOT

ARCHIVE = ROOT / "fixtures/archives/transformer.tar.gz"
EMBEDDER = "model.text_field_embedder.token_embedders.pooled.embedder"
AWKWARD = ["", "Oslo", "😀 \u200b \ud800 李明 <s>", "x" * 5000, "OSLO BEATS LIMA\n\nIt beats us."]


@pytest.fixture(scope="module")
def tagger():
    return astral_allennlp.load(ARCHIVE, probabilities=True)


@pytest.fixture
def folder(tmp_path):
    with unpacked(ARCHIVE) as members:
        return shutil.copytree(members, tmp_path / "model")


@pytest.fixture
def unexported(folder, tmp_path):
    """The same model, as if it had been trained over a folder and never exported."""
    encoder = (folder / "encoders/0").rename(tmp_path / "encoder")
    shutil.rmtree(folder / "encoders")
    edit_config(folder, EMBEDDER, model_name=str(encoder))
    return folder


def edit_config(folder, place, **changes):
    config = part = json.loads((folder / "config.json").read_bytes())
    for key in place.split("."):
        part = part[key]
    part.update(changes)
    (folder / "config.json").write_text(json.dumps(config))


def rewrite_graphs(folder):
    import_module_and_submodules("astral_allennlp.plugin")
    return export_graphs(load_archive(folder).model, folder)


@pytest.mark.parametrize(
    ("place", "changes"),
    [
        ("model", {}),
        ("model", {"type": "astral_margin_tagger", "temperature": 2, "entity_bias": 1}),
        (EMBEDDER, {"restore_spacing": True}),
    ],
    ids=["crf", "margin", "spacing"],
)
def test_it_predicts_what_the_torch_form_of_the_archive_does(unexported, texts, place, changes):
    edit_config(unexported, place, **changes)
    assert rewrite_graphs(unexported)
    tagger = astral_allennlp.load(unexported)
    assert isinstance(tagger.backend.network, TransformerNetwork)
    documents = list(map(tagger.read, [*texts, *AWKWARD, " ".join(texts * 3)]))
    ours, theirs = (
        each.predict(documents, probabilities=True)
        for each in (tagger.backend, open_backend(unexported, "cpu", "auto"))
    )
    assert sum(len(prediction.spans) for prediction in ours) > 40
    for a, b in zip(ours, theirs, strict=True):
        assert a.spans == b.spans
        assert list(a.probabilities) == [pytest.approx(word, abs=1e-4) for word in b.probabilities]


def test_a_model_that_asks_for_floating_point_or_pools_keeps_to_torch(unexported, tiny_run):
    edit_config(unexported, EMBEDDER, precision="float32")
    assert not rewrite_graphs(unexported)
    assert read_manifest(tiny_run).backend == "allennlp"


def test_a_result_depends_on_no_other_text(tagger, texts):
    texts = [*texts, *AWKWARD, "Lima", "Ana"]
    assert list(tagger.pipe(texts)) == list(map(tagger, texts))


def test_only_text_that_will_be_read_again_reaches_the_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("ASTRAL_CACHE", str(tmp_path))
    backend = astral_allennlp.load(ARCHIVE).backend
    first, second = Document.from_words([["Ana", "left"]]), Document.from_words([["Lima"], ["So"]])
    expected = backend.predict([first, second, first], probabilities=True)
    assert not list(tmp_path.iterdir())  # nor is an exported archive's encoder converted again
    again = Document(second.text, second.sentences, cache_features=True)
    assert backend.predict([first, again, first], probabilities=True) == expected
    assert len(list(tmp_path.glob("features/*/" + "?" * 32))) == 1


def test_an_export_carries_the_converted_encoder(unexported, texts, tmp_path, monkeypatch):
    expected = list(astral_allennlp.load(unexported).pipe(texts))
    export_model(unexported, whole := tmp_path / "whole.tar.gz")
    shutil.rmtree(tmp_path / "encoder")
    monkeypatch.setenv("ASTRAL_CACHE", str(tmp_path / "empty"))
    assert list(astral_allennlp.load(whole).pipe(texts)) == expected
    assert not (tmp_path / "empty").exists()


def test_a_run_started_from_it_keeps_its_layers_its_encoder_and_its_backend(tmp_path):
    settings = {"epochs": 1, "min_batches": 0, "folds": 0}
    data = ROOT / "fixtures/sample/dev.conll"
    tagger = astral_allennlp.train(data, tmp_path / "run", start=ARCHIVE, **settings)
    assert isinstance(tagger.backend.network, TransformerNetwork)
    names = "student/encoder.json", "encoders/int8/encoder.json"
    new, old = (read_members(each, names) for each in (tagger.path, ARCHIVE))
    assert new.keys() == set(names)
    assert EncoderSettings.from_json(new[names[0]]) == EncoderSettings.from_json(old[names[0]])


def test_another_encoder_is_refused(unexported, build_encoder):
    edit_config(unexported, EMBEDDER, model_name=str(build_encoder(seed=1)))
    with pytest.raises(AstralError, match="not the one that these weights were trained over"):
        astral_allennlp.load(unexported)


@pytest.mark.parametrize(
    ("member", "content", "cause"),
    [
        ("student/head.onnx", None, "it has no student/head.onnx"),
        ("student/encoder.json", b'{"format_version": 99}', "Upgrade"),
        ("encoders/int8/layers.onnx", b"\xff", "damaged.*not an ONNX file"),
        ("encoders/int8/tokenizer.json", None, "damaged.*tokenizer.json"),
    ],
)
def test_a_damaged_member_gets_one_message(folder, member, content, cause):
    (folder / member).write_bytes(content) if content else (folder / member).unlink()
    with pytest.raises(AstralError, match=cause):
        astral_allennlp.load(folder)
