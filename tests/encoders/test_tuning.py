import pytest
import torch

from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.encoders.tuning import LowerLayers, TopLayers
from astral_allennlp.errors import AstralError

WORDS = ["Ana", "left", "Copenhagenesque", "Lima", "."]


@pytest.fixture
def pretrained(tiny_encoder):
    return Pretrained.load(str(tiny_encoder), torch.float32)


def lower_half(pretrained, top, words):
    lower = LowerLayers(pretrained, 512, 0, top.frozen)
    (pieces,) = map(torch.from_numpy, lower.encode([words]))
    return pieces.float().squeeze(1), lower.count_pieces(words)


@pytest.mark.parametrize("layers", [1, 2, 3, 99])
def test_the_two_halves_make_up_the_whole_encoder(pretrained, layers):
    encoding = pretrained.tokenizer(" " + " ".join(WORDS), return_tensors="pt")
    states = pretrained.network(**encoding, output_hidden_states=True).hidden_states
    top = TopLayers(pretrained, layers).eval()
    top.marks.data = states[top.frozen][0, [0, -1]]  # this text's own, and not another's
    pieces, counts = lower_half(pretrained, top, WORDS)
    assert counts.max() > 1
    expected = torch.stack([part.mean(0) for part in states[-1][0, 1:-1].split(counts.tolist())])
    torch.testing.assert_close(top(pieces, [counts]), expected, atol=5e-3, rtol=0)


def test_a_sentence_does_not_see_the_rest_of_its_batch(pretrained):
    top = TopLayers(pretrained, 2).eval()
    (first, a), (second, b) = (lower_half(pretrained, top, w) for w in (WORDS, WORDS[3:]))
    together = top(torch.cat([first, second]), [a, b])
    torch.testing.assert_close(together, torch.cat([top(first, [a]), top(second, [b])]))


def test_learning_leaves_the_frozen_encoder_as_it_was(pretrained):
    before = [weight.clone() for weight in pretrained.network.parameters()]
    top = TopLayers(pretrained, 2)
    pieces, counts = lower_half(pretrained, top, WORDS)
    start = top.eval()(pieces, [counts])
    start[:, 0].sum().backward()
    torch.optim.SGD(top.parameters(), lr=0.1).step()
    assert not torch.allclose(top(pieces, [counts]), start, atol=0.01)
    assert all(map(torch.equal, before, pretrained.network.parameters()))


def test_what_cannot_be_tuned_is_refused(pretrained):
    with pytest.raises(AstralError, match="at least 1"):
        TopLayers(pretrained, 0)
    pretrained.network.config.model_type = "gpt2"
    with pytest.raises(AstralError, match="is a gpt2"):
        TopLayers(pretrained, 2)
