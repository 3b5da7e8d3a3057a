import pytest
import torch
from allennlp.data import Vocabulary
from allennlp.data.token_indexers import SingleIdTokenIndexer
from allennlp.modules import Embedding

from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.embedders.pooled import PooledEmbedder, PooledIndexer
from astral_allennlp.plugin.encoders import GatedCnnSeq2Seq
from astral_allennlp.text.document import Document

READER = NerReader({"pooled": PooledIndexer(SingleIdTokenIndexer())})
VOCAB = Vocabulary(tokens_to_add={"tokens": list("abcde")})


@pytest.fixture
def embedder():
    """Over a stock embedder. With no projection, a row is a word's vector and then its pool."""
    torch.manual_seed(0)
    embedder = PooledEmbedder(
        VOCAB, Embedding(2, 7), SingleIdTokenIndexer(), contextualiser=GatedCnnSeq2Seq(2, 2)
    )
    embedder.projection = torch.nn.Linear(8, 8, bias=False)
    torch.nn.init.eye_(embedder.projection.weight)
    return embedder


@pytest.fixture
def embed(embedder, as_batch):
    def run(items):
        batch = as_batch(READER, VOCAB, items)
        return embedder(**batch["tokens"]["pooled"]).detach().chunk(2, -1)

    return run


def test_training_pools_the_epoch_so_far_and_starts_afresh_at_the_next(embedder, embed):
    embedder.train()
    first, _ = embed([["a", "b"]])
    second, pooled = embed([["c", "a"]])
    torch.testing.assert_close(pooled[0, 1], (first[0, 0] + second[0, 1]) / 2)

    embedder.train()
    assert len(embedder.memory) == 3  # a skipped epoch must not cost the memory
    own, pooled = embed([["c", "a"]])
    torch.testing.assert_close(pooled, own)


def test_tagging_pools_the_memory_with_the_whole_document_and_writes_nothing(embedder, embed):
    embedder.train()
    learned, _ = embed([["a", "b"]])
    embedder.eval()
    sentences = [["c", "a"], ["a", "d", "e"]]
    own, _ = embed(sentences)
    first_alone = list(READER.documents_to_instances([Document.from_words(sentences)]))[:1]
    _, pooled = embed(first_alone)
    torch.testing.assert_close(pooled[0, 1], (learned[0, 0] + own[0, 1] + own[1, 0]) / 3)
    assert len(embedder.memory) == 2


def test_words_outside_the_vocabulary_do_not_share_an_entry(embedder, embed):
    embedder.eval()
    own, pooled = embed([["Ana", "b", "Lima"]])
    torch.testing.assert_close(pooled, own)


@pytest.mark.parametrize("forgetting", [0.25, 1])
def test_in_training_alone_a_share_of_words_is_pooled_with_nothing(embedder, embed, forgetting):
    embedder.train().forgetting = forgetting
    embed([["a", "b"]])
    own, pooled = embed([["c", "a"]] * 400)
    forgotten = (own == pooled)[:, 1].all(1)
    assert forgotten.float().mean().item() == pytest.approx(forgetting, abs=0.06)
    embedder.eval()
    own, pooled = embed([["c", "a"]] * 20)
    assert not (own == pooled)[:, 1].all(1).any()
