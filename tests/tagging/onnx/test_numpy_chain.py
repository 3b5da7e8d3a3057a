"""The NumPy chain, held to a sum over every path."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from astral_allennlp.corpus.schemes import decode, encode
from astral_allennlp.tagging.onnx import chain as chains
from astral_allennlp.tagging.onnx.chain import NumpyChain, NumpyTransitions

TAGS = ["S-A", "B-A", "O", "I-A", "E-A", "B-B", "I-B", "E-B", "S-B"]
LENGTHS = [3, 1, 4, 2, 4]


def is_legal(tags):
    return encode(decode(tags), len(tags), "BIOES") == list(tags)


def stored_transitions(rng):
    legal = [tags for length in (1, 2, 3, 4) for tags in product(TAGS, repeat=length)]
    legal = list(filter(is_legal, legal))
    pairs = {pair for tags in legal for pair in zip(tags, tags[1:], strict=False)}
    return {
        "tags": TAGS,
        "start": [rng.normal() if any(p[0] == tag for p in legal) else None for tag in TAGS],
        "pairs": [[rng.normal() if (a, b) in pairs else None for b in TAGS] for a in TAGS],
        "end": [rng.normal() if any(p[-1] == tag for p in legal) else None for tag in TAGS],
    }


STORED = stored_transitions(np.random.default_rng(0))
MOVES = NumpyTransitions.from_dict(STORED)


def every_path(emissions):
    """The legal paths and their log-probabilities, best first."""
    paths = np.array(list(product(range(len(TAGS)), repeat=len(emissions))))
    scores = emissions.astype(float)[np.arange(len(emissions)), paths].sum(1)
    scores += MOVES.start[paths[:, 0]] + MOVES.end[paths[:, -1]]
    scores += MOVES.pairs[paths[:, :-1], paths[:, 1:]].sum(1)
    order = np.argsort(-scores)[: np.isfinite(scores).sum()]
    return paths[order], scores[order] - logsumexp(scores)


# With small scores no path is likely, and Viterbi decides. With large ones the marginals do.
@pytest.mark.parametrize("scale", [0.3, 3, 30])
@pytest.mark.parametrize("seed", range(3))
def test_paths_and_probabilities_are_those_of_enumeration(scale, seed, monkeypatch):
    monkeypatch.setattr(chains, "_MAX_MOVES_AT_ONCE", 3 * len(TAGS) ** 2)
    emissions = np.random.default_rng(seed).normal(0, scale, (sum(LENGTHS), len(TAGS)))
    emissions = emissions.astype(np.float32)
    chain = NumpyChain(emissions, MOVES, np.array(LENGTHS))
    segments = list(zip(*chain.segments(), strict=True))
    ranked = zip(chain.starts, LENGTHS, chain.n_best(1), chain.n_best(30), strict=True)
    for first, length, one, many in ranked:
        words = slice(first, first + length)
        paths, logs = every_path(emissions[words])
        assert chain.best[words].tolist() == paths[0].tolist()
        assert one == many[:1]
        assert [path for path, _ in many] == paths[:30].tolist()
        assert [log for _, log in many] == pytest.approx(logs[:30], abs=1e-9)
        marginals = np.einsum("p,pwt->wt", np.exp(logs), paths[..., None] == range(len(TAGS)))
        assert chain.marginals[words] == pytest.approx(marginals, abs=1e-12)

        own = [(a - first, b - first, p) for a, b, p in segments if first <= a < first + length]
        spans = decode(TAGS[tag] for tag in paths[0])
        entities = [(a, b) for a, b, _ in own if TAGS[paths[0, a]] != "O"]
        assert entities == [(span.start, span.end) for span in spans]
        for start, end, probability in own:
            agrees = (paths[:, start:end] == paths[0, start:end]).all(1)
            assert probability == pytest.approx(np.exp(logs[agrees]).sum(), abs=1e-12)


def test_a_probability_keeps_digits_that_float32_would_lose():
    emissions = np.float32([[0 if tag == "S-A" else -25 for tag in TAGS]])
    *_, (probability,) = NumpyChain(emissions, MOVES, np.array([1])).segments()
    _, logs = every_path(emissions)
    assert 1 - probability == pytest.approx(np.exp(logs[1:]).sum(), rel=1e-4, abs=0)


def test_a_long_sentence_of_huge_scores_neither_overflows_nor_gets_an_illegal_path():
    emissions = np.random.default_rng(0).normal(0, 1e4, (3000, len(TAGS))).astype(np.float32)
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        chain = NumpyChain(emissions, MOVES, np.array([3000]))
        probabilities = chain.segments()[2]
    assert is_legal([TAGS[tag] for tag in chain.best])
    assert ((probabilities > 0) & (probabilities <= 1)).all()


@pytest.mark.parametrize(
    "change", [{"tags": [*TAGS[1:], "U-A"]}, {"start": [0] * len(TAGS)}, {"pairs": [[0]]}]
)
def test_transitions_that_are_not_those_of_bioes_are_refused(change):
    with pytest.raises(ValueError, match="tags"):
        NumpyTransitions.from_dict(STORED | change)
