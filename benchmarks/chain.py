"""The chain against AllenNLP's CRF, for `speed.py`.

Both get the same BIOES constraints, weights and batch of random emissions.
"""

import time
from collections.abc import Callable, Iterator
from math import inf

import torch
from allennlp.modules import ConditionalRandomField
from allennlp.modules.conditional_random_field.conditional_random_field import allowed_transitions
from torch.nn.utils.rnn import pad_sequence

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.types import Transitions

Work = Callable[[], object]


def contests(num_types: int, lengths: torch.Tensor) -> dict[str, tuple[Work, Work]]:
    """Our work and the peer's, by name."""
    # AllenNLP knows BIOES as BIOUL.
    names = ["O", *(f"{place}-{number}" for number in range(num_types) for place in "BILU")]
    size = len(names)
    crf = ConditionalRandomField(size, allowed_transitions("BIOUL", dict(enumerate(names))))
    forbidden = crf._constraint_mask == 0
    emissions = (3 * torch.randn(len(lengths), int(lengths.max()), size)).requires_grad_()
    leaves = emissions, crf.start_transitions, crf.transitions, crf.end_transitions

    def chain() -> Chain:
        transitions = Transitions(
            crf.start_transitions.masked_fill(forbidden[size, :size], -inf),
            crf.transitions.masked_fill(forbidden[:size, :size], -inf),
            crf.end_transitions.masked_fill(forbidden[:size, size + 1], -inf),
        )
        return Chain(emissions, transitions, lengths)

    mask, gold = chain().mask, chain().viterbi()

    @torch.no_grad()
    def our_paths() -> list[list[int]]:
        rows = chain().viterbi().tolist()
        return [row[:length] for row, length in zip(rows, lengths.tolist(), strict=True)]

    @torch.no_grad()
    def their_paths() -> list[list[int]]:
        return [path for path, _ in crf.viterbi_tags(emissions, mask)]

    def our_gradients() -> object:
        ours = chain()
        return torch.autograd.grad((ours.log_partition() - ours.score(gold)).sum(), leaves)

    def their_gradients() -> object:
        return torch.autograd.grad(-crf(emissions, gold, mask), leaves)

    # Scores, not paths: the peer sums in float32, and so can break a near tie the other way.
    theirs = pad_sequence([torch.tensor(path) for path in their_paths()], batch_first=True)
    if not torch.allclose(chain().score(gold), chain().score(theirs), rtol=1e-6):
        raise SystemExit(f"The two decoders disagree at {size} tags.")
    return {
        f"Viterbi, {size} tags": (our_paths, their_paths),
        f"Loss and gradient, {size} tags": (our_gradients, their_gradients),
    }


def cpu_seconds(work: Work, budget: float) -> float:
    """The mean time of a call, after one to warm up."""
    work()
    calls, start = 0, time.process_time()
    while not calls or time.process_time() - start < budget:
        work()
        calls += 1
    return (time.process_time() - start) / calls


def race(rounds: int) -> Iterator[tuple[str, tuple[list[float], ...]]]:
    """Each contest's name, with our seconds and the peer's in every round."""
    torch.manual_seed(0)
    # Batches are sorted by length in training and in prediction, so there is little padding.
    lengths = torch.randint(21, 31, (32,))
    for name, sides in (contests(4, lengths) | contests(18, lengths)).items():
        times = [[cpu_seconds(work, 0.3) for work in sides] for _ in range(rounds)]
        yield name, tuple(map(list, zip(*times, strict=True)))
