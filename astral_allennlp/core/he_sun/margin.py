"""The structured hinge loss of He and Sun's F-score driven max-margin tagger (eq. 4)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.he_sun.costs import Cost, TagRoles, span_f_scores


@dataclass(frozen=True, eq=False)
class Violator:
    """The path with the highest score plus cost that was found. Gold, when none beats it."""

    tags: Tensor  # (batch, length), 0 on padding
    cost: Tensor  # (batch,)


def margin_loss(chain: Chain, gold: Tensor, cost: Cost, roles: TagRoles, k: int = 8) -> Tensor:
    """The hinge loss, which is 0 once gold outscores every other path by that path's cost.

    `gold` is (batch, length). Shape: (batch,)
    """
    violator = worst_violator(chain, gold, cost, roles, k)
    violator_score, gold_score = chain.score(torch.stack([violator.tags, gold], 1)).unbind(1)
    # Gold was a candidate, so only rounding could take this below zero.
    return (violator_score - gold_score + violator.cost).relu()


@torch.no_grad()
def worst_violator(chain: Chain, gold: Tensor, cost: Cost, roles: TagRoles, k: int = 8) -> Violator:
    """Loss-augmented search; exact for a Hamming cost, or when k covers every path.

    The Hamming term is a sum over tokens, so it joins the emissions. The F-score term is not, so
    it reranks the k best paths under those emissions, and gold.
    """
    _check(chain, gold, roles, k)
    gold_score = chain.score(gold).unsqueeze(1)
    if gold_score.isneginf().any():
        sentence = int(gold_score.isneginf().nonzero()[0, 0])
        raise ValueError(
            f"the chain forbids the gold tags of sentence {sentence} in the batch: "
            f"{gold[sentence, chain.mask[sentence]].tolist()}"
        )
    gold = gold.masked_fill(~chain.mask, 0)

    # Shape: (batch, length, tags)
    wrong = gold.unsqueeze(2) != torch.arange(len(roles.places), device=gold.device)
    augmented = replace(chain, emissions=chain.emissions + cost.hamming * wrong.to(gold_score))
    if cost.f_score == 0:
        tags, f_cost = augmented.viterbi(), gold_score.new_zeros(())
    else:
        paths = augmented.k_best(k)
        # Gold comes first, and so wins ties. Shape: (batch, 1 + k, length)
        candidates = torch.cat([gold.unsqueeze(1), paths.tags], 1)
        f_scores = span_f_scores(candidates, chain.lengths, roles).to(gold_score)
        f_costs = cost.f_score * (1 - f_scores)
        worst = (torch.cat([gold_score, paths.scores], 1) + f_costs).argmax(1)
        sentences = torch.arange(len(gold), device=gold.device)
        tags, f_cost = candidates[sentences, worst], f_costs[sentences, worst]
    return Violator(tags, f_cost + cost.hamming * (tags != gold).sum(1, dtype=f_cost.dtype))


def _check(chain: Chain, gold: Tensor, roles: TagRoles, k: int) -> None:
    shape = tuple(chain.emissions.shape)
    if (*gold.shape, len(roles.places)) != shape:
        raise ValueError(
            f"emissions of shape {shape} need gold of shape {shape[:2]} and roles for {shape[2]} "
            f"tags, got {tuple(gold.shape)} and {len(roles.places)}"
        )
    if k < 1:
        raise ValueError(f"k must be at least 1, got {k}")
