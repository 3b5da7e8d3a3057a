import json
import shutil
from pathlib import Path

import pytest
import tokenizers
import torch
import transformers
from allennlp.data import Instance, Token, Vocabulary
from allennlp.data.fields import TextField

from astral_allennlp.archive.reading import unpacked
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.passage import PassageIndexer
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.embedders.transformer import TransformerEmbedder
from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser
from tests import ROOT

READER = NerReader({"tokens": PassageIndexer()})
SENTENCES = [["Ana", "left", "Lima", "."], ["She", "wept"]]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASTRAL_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def new_embedder(tiny_encoder):
    return lambda: TransformerEmbedder(str(tiny_encoder), precision="float32")


@pytest.fixture
def embed(as_batch):
    def run(embedder, items):
        batch = as_batch(READER, Vocabulary(), items)
        return embedder(**batch["tokens"]["tokens"])

    return run


def training_corpus():
    return list(READER.documents_to_instances([Document.from_words(SENTENCES)], Tokeniser()))


def test_a_sentence_is_its_slice_of_the_document(new_embedder, embed):
    embedder = new_embedder().train()
    (whole,) = embed(embedder, [SENTENCES[0] + SENTENCES[1]])
    torch.testing.assert_close(embed(embedder, training_corpus()[1:])[0], whole[4:])
    assert not torch.allclose(embed(embedder, SENTENCES[1:])[0], whole[4:], atol=0.01)


def test_tokens_from_another_reader_are_a_document_of_their_own(new_embedder, embed):
    stock = Instance({"tokens": TextField([Token(word) for word in SENTENCES[0]])})
    embedder = new_embedder()
    torch.testing.assert_close(embed(embedder, [stock]), embed(embedder, SENTENCES[:1]))


def test_a_second_run_reads_the_cache_instead_of_encoding(new_embedder, embed):
    expected = embed(new_embedder(), training_corpus())
    second, calls = new_embedder(), []
    second.encoder.pretrained.network.embeddings.register_forward_hook(lambda *_: calls.append(1))
    assert torch.equal(embed(second, training_corpus()), expected)
    assert not calls


def test_a_damaged_or_cleared_cache_is_made_again(new_embedder, embed, cache):
    expected = embed(new_embedder(), training_corpus())
    (entry,) = (path for path in cache.rglob("*") if path.is_file() and not path.suffix)
    entry.write_bytes(entry.read_bytes()[::-1])
    embedder, instances = new_embedder(), training_corpus()
    assert torch.equal(embed(embedder, instances), expected)
    shutil.rmtree(cache / "features")
    assert torch.equal(embed(embedder, instances), expected)


def test_text_that_is_only_tagged_never_reaches_the_disk(new_embedder, embed, cache):
    embed(new_embedder(), SENTENCES)
    assert not list(cache.iterdir())


def test_the_frozen_encoder_stays_out_of_checkpoints(new_embedder):
    assert set(new_embedder().state_dict()) == {"band_weights", "encoder_identity"}


def test_int8_features_are_near_the_exact_ones_and_cached_apart(tiny_encoder, new_embedder, embed):
    exact = embed(new_embedder(), training_corpus())
    rounded = embed(TransformerEmbedder(str(tiny_encoder), precision="int8"), training_corpus())
    assert not torch.equal(rounded, exact)
    torch.testing.assert_close(rounded, exact, atol=0.1, rtol=0)
    assert torch.equal(embed(new_embedder(), training_corpus()), exact)


def test_int8_gives_way_to_floating_point_off_a_cpu_or_for_another_architecture(
    tiny_encoder, tmp_path, embed, caplog
):
    elsewhere = TransformerEmbedder(str(tiny_encoder), precision="int8").to("meta")
    assert elsewhere._running_encoder().pretrained.network.device.type == "meta"
    config = shutil.copytree(tiny_encoder, tmp_path / "other") / "config.json"
    config.write_text(config.read_text().replace('"gelu"', '"relu"'))
    asked, usual = (TransformerEmbedder(str(config.parent), precision=p) for p in ("int8", "auto"))
    assert torch.equal(embed(asked, SENTENCES), embed(usual, SENTENCES))
    assert "runs in floating point" in caplog.text


def test_another_vocabulary_is_refused(new_embedder, tiny_encoder, tmp_path):
    file = shutil.copytree(tiny_encoder, tmp_path / "other") / "tokenizer.json"
    rules = json.loads(file.read_bytes())
    ids = rules["model"]["vocab"]
    ids["x"], ids["q"] = ids["q"], ids["x"]
    file.write_text(json.dumps(rules))
    with pytest.raises(AstralError, match="another vocabulary"):
        TransformerEmbedder(str(file.parent)).load_state_dict(new_embedder().state_dict())


@pytest.mark.parametrize("cpu_has_bfloat16", [False, True])
def test_a_gpus_precision_is_its_own(tiny_encoder, monkeypatch, cpu_has_bfloat16):
    """torch's `meta` device stands in for a GPU that can do what the CPU cannot, or the reverse."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(
        "astral_allennlp.encoders.precision.has_bfloat16",
        lambda device: cpu_has_bfloat16 == (device.type == "cpu"),
    )
    embedder = TransformerEmbedder(str(tiny_encoder))
    network = embedder.encoder.pretrained.network
    assert network.dtype == torch.float32
    embedder.to("meta")._follow_device()
    assert network.device.type == "meta"
    assert network.dtype == (torch.float32 if cpu_has_bfloat16 else torch.bfloat16)


@pytest.mark.skipif(transformers.__version__ != "5.24.1", reason="the key includes its configs")
@pytest.mark.parametrize(
    ("truncation", "folder"), [(None, "v1-6fa0473cb3f9f531139c"), (60, "v1-2696f022942fef937aaf")]
)
def test_features_of_format_1_are_found_under_their_old_names(embed, cache, truncation, folder):
    with unpacked(ROOT / "fixtures/archives/astral.tar.gz") as archive:
        file = Path(archive, "encoders/0/tokenizer.json")
        if truncation:
            tokenizer = tokenizers.Tokenizer.from_file(str(file))
            tokenizer.enable_truncation(truncation)
            tokenizer.save(str(file))
        embed(TransformerEmbedder(str(file.parent), precision="float32"), training_corpus())
    (entry,) = cache.glob("features/*/" + "?" * 32)
    assert (entry.parent.name, entry.name) == (folder, "e23274091d7ec79ad0a69e85b003a78a")
    stored = torch.frombuffer(bytearray(entry.read_bytes()[:8]), dtype=torch.float16)
    assert stored.tolist() == pytest.approx([2.0625, 0.5220, -0.0307, 0.2888], abs=2e-3)
