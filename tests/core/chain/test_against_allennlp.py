"""AllenNLP's CRF as an outside oracle, at the size of real tag sets."""

from math import inf

import pytest
import torch
from allennlp.modules import ConditionalRandomField
from torch.testing import assert_close

from astral_allennlp.core.chain.chain import Chain

LENGTHS = (23, 2, 40, 9)


def peer_of(chain):
    """A CRF with the chain's scores. Its loss cannot take -inf, so -10,000 stands in."""
    crf = ConditionalRandomField(chain.emissions.size(2)).double()
    moves = chain.transitions
    with torch.no_grad():
        for parameter, scores in zip(parameters(crf), vars(moves).values(), strict=True):
            parameter.copy_(scores.clamp(min=-1e4))
    return crf


def parameters(crf):
    return crf.start_transitions, crf.transitions, crf.end_transitions


@pytest.fixture(params=[17, 73])
def chain(request, random_chain):
    sparse = random_chain(lengths=LENGTHS, num_tags=request.param, forbid=0.6)
    assert (sparse.transitions.pairs == -inf).any()
    emissions = (3 * torch.randn_like(sparse.emissions)).requires_grad_()
    return Chain(emissions, sparse.transitions, sparse.lengths)


def test_loss_and_gradients_equal_allennlps(chain):
    crf, gold = peer_of(chain), chain.k_best(5).tags[:, -1]
    ours = (chain.log_partition() - chain.score(gold)).sum()
    theirs = -crf(chain.emissions, gold, chain.mask)
    assert_close(ours, theirs)
    assert_close(
        torch.autograd.grad(ours, (chain.emissions, *vars(chain.transitions).values())),
        torch.autograd.grad(theirs, (chain.emissions, *parameters(crf))),
    )


def test_best_paths_equal_allennlps(chain):
    theirs = peer_of(chain).viterbi_tags(chain.emissions, chain.mask, top_k=4)
    best, paths = chain.viterbi(), chain.k_best(4)
    for b, length in enumerate(LENGTHS):
        tags, scores = zip(*theirs[b], strict=True)
        assert best[b, :length].tolist() == tags[0]
        assert paths.tags[b, :, :length].tolist() == list(tags)
        assert paths.scores[b].tolist() == pytest.approx(scores, rel=1e-5)
