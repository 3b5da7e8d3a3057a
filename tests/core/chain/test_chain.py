"""Batching, extreme scores, autograd and wrong arguments."""

import tracemalloc
from dataclasses import replace
from math import exp, inf, log, nan

import pytest
import torch
from torch.testing import assert_close

from astral_allennlp.core.chain import compiled, portable
from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.types import Transitions


def leaves(chain):
    return chain.emissions, *vars(chain.transitions).values()


def results(chain):
    """All that a chain computes, sentence by sentence."""
    log_partition, tags, paths = chain.log_partition(), chain.viterbi(), chain.k_best(3)
    (gradient,) = torch.autograd.grad(log_partition.sum(), chain.emissions)
    wholes = torch.tensor([(b, 0, size) for b, size in enumerate(chain.lengths.tolist())])
    per_token = chain.marginals(), gradient, tags, paths.tags.mT
    whole = log_partition, chain.score(tags), paths.scores, chain.span_marginals(tags, wholes)
    return [
        [value[b, :size] for value in per_token] + [value[b] for value in whole]
        for b, size in enumerate(chain.lengths.tolist())
    ]


def plain_chain(emissions, pairs):
    zeros = emissions.new_zeros(len(pairs))
    transitions = Transitions(zeros, emissions.new_tensor(pairs).requires_grad_(), zeros)
    lengths = torch.full((len(emissions),), emissions.size(1))
    return Chain(emissions.requires_grad_(), transitions, lengths)


def test_a_sentence_gives_the_same_results_alone_as_in_a_batch(random_chain):
    chain = random_chain(lengths=(7, 1, 40, 2), num_tags=6)
    for b, batched in enumerate(results(chain)):
        emissions = chain.emissions[b : b + 1, : chain.lengths[b]]
        alone = Chain(emissions, chain.transitions, chain.lengths[b : b + 1])
        assert_close(results(alone), [batched])


@pytest.mark.parametrize("junk", [nan, inf, -inf, 1e30])
def test_emissions_on_padding_change_nothing(random_chain, junk):
    chain = random_chain()
    padded = replace(chain, emissions=chain.emissions.masked_fill(~chain.mask[..., None], junk))
    assert_close(results(padded), results(chain))
    assert_close(
        *(torch.autograd.grad(c.log_partition().sum(), leaves(chain)) for c in (padded, chain))
    )


def test_strided_inputs_give_the_same_results_and_stay_untouched(random_chain):
    chain = random_chain()
    before = [leaf.clone() for leaf in leaves(chain)]
    transitions = replace(chain.transitions, pairs=chain.transitions.pairs.T.contiguous().T)
    lengths = chain.lengths.repeat_interleave(2)[::2]
    strided = Chain(chain.emissions.mT.contiguous().mT, transitions, lengths)
    assert_close(results(strided), results(chain))
    assert_close(list(leaves(chain)), before, rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("scale", [3, 300])
def test_a_very_long_sentence_of_independent_tags_gives_their_softmax(backend, dtype, scale):
    torch.manual_seed(0)
    emissions = torch.randn(1, 600, 5, dtype=dtype) * scale + 500
    emissions[:, ::3, 2] = -inf
    chain = plain_chain(emissions, [[0] * 5] * 5)
    log_partition = chain.log_partition()
    log_partition.sum().backward()

    expected = emissions.detach().double().softmax(2)
    assert_close(log_partition, emissions.double().logsumexp(2).sum(1).to(dtype))
    assert_close(emissions.grad, expected.to(dtype))
    assert_close(chain.transitions.pairs.grad, (expected[0, :-1].T @ expected[0, 1:]).to(dtype))
    assert_close(chain.viterbi(), emissions.argmax(2))


@pytest.mark.parametrize("steps", [2, 20, 100])
def test_a_path_that_falls_far_behind_can_still_win(backend, steps):
    # Neither tag can change. The second drops 10 behind at each step, then ends up 1 ahead.
    emissions = torch.tensor([[[10, 0]] * steps + [[0, 10]] * steps + [[0, 1]]]).double()
    chain = plain_chain(emissions, [[0, -inf], [-inf, 0]])
    assert chain.log_partition().item() == pytest.approx(10 * steps + log(1 + exp(1)))
    assert chain.marginals()[0, 0, 1].item() == pytest.approx(exp(1) / (1 + exp(1)))


def test_ordinary_scores_need_no_log_space_however_long_the_sentence(monkeypatch):
    torch.manual_seed(0)
    chain = plain_chain(torch.randn(1, 2500, 3) * 10 + 500, [[0, 1, -inf], [2, 0, 1], [1, -inf, 0]])
    arguments = chain.emissions, chain.transitions, chain.lengths
    expected = portable.posterior(*arguments)
    monkeypatch.delattr(portable, "posterior")
    assert_close(compiled.posterior(*arguments).marginals, expected.marginals)


def test_a_sentence_with_no_legal_path_gives_zeros_and_spares_the_others(random_chain):
    chain = random_chain()
    allowed = torch.ones_like(chain.emissions, dtype=torch.bool)
    allowed[2, 3] = False
    blocked = chain.restricted(allowed)
    actual, expected = results(blocked), results(chain)
    *per_token, log_partition, score, best_scores, span = actual.pop(2)

    assert_close(actual, expected[:2] + expected[3:])
    assert not any(value.any() for value in [*per_token, span])
    assert {log_partition.item(), score.item(), *best_scores.tolist()} == {-inf}
    gradients = torch.autograd.grad(blocked.log_partition().sum(), leaves(chain))
    others = chain.log_partition()[[0, 1, 3]].sum()
    assert_close(gradients, torch.autograd.grad(others, leaves(chain)))


@pytest.mark.parametrize("leaf", range(4))
def test_a_nan_score_reaches_the_loss_and_decoding_stays_in_range(random_chain, leaf):
    chain = random_chain(forbid=0)
    leaves(chain)[leaf].detach().view(-1)[1] = nan
    assert chain.log_partition()[0].isnan()
    for tags in chain.viterbi(), chain.k_best(4).tags:
        assert set(tags.unique().tolist()) <= {0, 1, 2, 3}


def test_backward_can_run_twice_through_one_log_partition(random_chain):
    chain = random_chain()
    total = chain.log_partition().sum()
    (first,) = torch.autograd.grad(total, chain.emissions, retain_graph=True)
    (3 * total).backward()
    expected = torch.autograd.grad(3 * chain.log_partition().sum(), leaves(chain))
    assert_close([leaf.grad for leaf in leaves(chain)], list(expected))
    assert_close(first, chain.marginals())


def test_bfloat16_emissions_are_summed_in_float32(random_chain):
    chain = random_chain(dtype=torch.float32)
    narrow = replace(chain, emissions=chain.emissions.bfloat16())
    wide = replace(chain, emissions=narrow.emissions.float())
    with torch.autocast(chain.emissions.device.type, torch.bfloat16):
        loss = narrow.log_partition() - narrow.score(narrow.viterbi())
    expected = wide.log_partition() - wide.score(wide.viterbi())
    assert_close(loss, expected)
    assert_close(
        *(torch.autograd.grad(value.sum(), leaves(chain)[1:]) for value in (loss, expected))
    )


def test_ties_go_to_the_lower_tag(backend):
    chain = plain_chain(torch.zeros(1, 2, 2), [[0, 0], [0, 0]])
    assert chain.viterbi().tolist() == [[0, 0]]
    assert chain.k_best(4).tags.tolist() == [[[0, 0], [1, 0], [0, 1], [1, 1]]]


def test_no_sentences_or_no_spans_give_empty_results(backend):
    chain = plain_chain(torch.zeros(0, 3, 2), [[0, 0], [0, 0]])
    assert chain.log_partition().shape == chain.score(chain.viterbi()).shape == (0,)
    assert chain.k_best(2).tags.shape == (0, 2, 3)
    assert chain.span_marginals(chain.viterbi(), torch.tensor([])).shape == (0,)


def spanning(*span):
    return lambda chain: chain.span_marginals(chain.viterbi(), torch.tensor([span]))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda c: replace(c, emissions=c.emissions[0]), r"\(batch, length, tags\), got \(3, 2\)"),
        (lambda c: replace(c, emissions=torch.zeros(1, 3, 5)), r"\(1, 3, 5\), got \(2,\)"),
        (lambda c: replace(c, lengths=torch.tensor([3, 3])), r"lengths .* got \(2,\)"),
        (lambda c: replace(c, lengths=torch.tensor([0])), "from 1 to 3 .* got 0"),
        (lambda c: replace(c, lengths=torch.tensor([4])), "from 1 to 3 .* got 4"),
        (lambda c: replace(c, lengths=torch.tensor([3.0])), "int64, got torch.float32"),
        (lambda c: replace(c, lengths=c.lengths.to("meta")), "on cpu .* got meta"),
        (lambda c: c.score(torch.zeros(1, 2).long()), r"tags .* got \(1, 2\)"),
        (lambda c: c.restricted(torch.ones(1, 3).bool()), r"allowed .* got \(1, 3\)"),
        (lambda c: c.k_best(0), "at least 1"),
        (spanning(0, 1, 1), r"\(0, 1, 1\) is not a span"),
        (spanning(0, 1, 4), r"\(0, 1, 4\) is not a span"),
        (spanning(0, -1, 2), r"\(0, -1, 2\) is not a span"),
        (spanning(1, 0, 1), r"\(1, 0, 1\) is not a span"),
    ],
)
def test_a_wrong_argument_is_named_with_what_was_received(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(plain_chain(torch.zeros(1, 3, 2), [[0, 0], [0, 0]]))


def test_the_memory_of_k_best_does_not_grow_with_k_times_the_tags():
    length, num_tags, k = 50, 200, 100
    torch.manual_seed(0)
    chain = plain_chain(torch.randn(1, length, num_tags), torch.randn(num_tags, num_tags).tolist())
    chain.k_best(1)  # so that compiling is not counted
    tracemalloc.start()
    paths = chain.k_best(k)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * length * num_tags * k / 2  # half of one backpointer for each
    assert len(paths.tags[0].unique(dim=0)) == k
    assert_close(chain.score(paths.tags), paths.scores)


def test_span_marginals_keep_apart_what_float32_would_round_to_1():
    chain = plain_chain(torch.tensor([[[20.0, 0.0]], [[25.0, 0.0]]]), [[0.0, 0.0], [0.0, 0.0]])
    marginals = chain.span_marginals(chain.viterbi(), torch.tensor([(0, 0, 1), (1, 0, 1)]))
    assert marginals.logit().tolist() == pytest.approx([20, 25], abs=1e-3)
