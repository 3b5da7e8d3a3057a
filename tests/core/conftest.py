from math import inf

import pytest
import torch

from astral_allennlp.core.chain import portable
from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.types import Transitions


@pytest.fixture(params=["compiled", "portable", *["cuda"] * torch.cuda.is_available()])
def backend(request, monkeypatch):
    """Runs a test on each implementation, with new tensors on its device."""
    if request.param == "portable":
        monkeypatch.setattr(Chain, "_backend", portable)
    with torch.device("cuda" if request.param == "cuda" else "cpu"):
        yield


@pytest.fixture
def random_chain(backend):
    """Makes seeded chains. Scores are forbidden at random, but the path of zeros stays legal."""

    def make(seed=0, lengths=(4, 1, 5, 2), num_tags=4, scale=1, forbid=0.25, dtype=torch.float64):
        torch.manual_seed(seed)

        def scores(*shape, tag_axes=1):
            forbidden = torch.rand(shape) < forbid
            forbidden[(..., *[0] * tag_axes)] = False
            values = torch.randn(shape, dtype=dtype) * scale
            return values.masked_fill(forbidden, -inf).requires_grad_()

        pairs = scores(num_tags, num_tags, tag_axes=2)
        transitions = Transitions(scores(num_tags), pairs, scores(num_tags))
        emissions = scores(len(lengths), max(lengths), num_tags)
        return Chain(emissions, transitions, torch.tensor(lengths))

    return make
