import pytest
import torch
from allennlp.data import Vocabulary

from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.embedders.mentions import MentionsEmbedder, MentionsIndexer

READER = NerReader({"tokens": MentionsIndexer()})
VOCAB = Vocabulary(tokens_to_add={"tokens": ["mr", "in", "said", "vale", "moss"]})


@pytest.fixture
def embed(as_batch):
    embedder = MentionsEmbedder(VOCAB)

    def vectors(*sentences):
        batch = as_batch(READER, VOCAB, [sentence.split() for sentence in sentences])
        return embedder(**batch["tokens"]["tokens"])

    return vectors


def test_a_name_hears_of_its_other_mentions_and_other_words_hear_nothing(embed):
    person, place = (embed("VALE WINS", f"{word} Vale said")[0] for word in ("mr", "in"))
    assert not torch.allclose(person[0], place[0])
    assert not person[1:].any()


def test_only_the_surroundings_count_and_not_the_name(embed):
    assert torch.equal(embed("VALE WINS", "Mr Vale said"), embed("MOSS WINS", "Mr Moss said"))


def test_a_text_that_repeats_no_name_gives_zeros_and_still_has_a_gradient(embed):
    vectors = embed("Mr Vale said")
    vectors.sum().backward()
    assert torch.equal(vectors, torch.zeros(1, 3, 64))


def test_mentions_need_a_reach():
    with pytest.raises(AstralError, match="at least 1"):
        MentionsEmbedder(VOCAB, reach=0)
