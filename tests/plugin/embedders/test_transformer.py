import shutil

import pytest
import torch
from allennlp.data import Instance, Token, Vocabulary
from allennlp.data.fields import TextField

from astral_allennlp.plugin.embedders.transformer import TransformerEmbedder, TransformerIndexer
from astral_allennlp.plugin.reader import NerReader
from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser

READER = NerReader({"tokens": TransformerIndexer()})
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
