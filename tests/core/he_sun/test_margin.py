"""The search and the loss against enumeration, with seqeval's reading of each path's entities."""

from dataclasses import replace
from functools import cache
from itertools import product
from math import inf

import pytest
import torch
from seqeval.metrics import f1_score
from seqeval.scheme import IOBES, Tokens
from torch.nn.functional import one_hot
from torch.testing import assert_close

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.types import Transitions
from astral_allennlp.core.he_sun.costs import Cost, TagRoles
from astral_allennlp.core.he_sun.margin import margin_loss, worst_violator

TAGS = ["O", "B-PER", "I-PER", "E-PER", "S-PER", "B-art-work", "E-art-work", "S-art-work"]
ROLES = TagRoles.from_tags(TAGS)
GOLD = ["B-PER I-PER E-PER", "O O O", "S-art-work", "S-PER B-art-work E-art-work", "O S-PER"]
COSTS = [Cost(0.7, 0), Cost(0, 3), Cost(0.4, 3)]
EVERY_PATH = len(TAGS) ** 3


def encode(sentences):
    rows = [[TAGS.index(tag) for tag in sentence.split()] for sentence in sentences]
    width = max(map(len, rows))
    return torch.tensor([row + [-1] * (width - len(row)) for row in rows])


def flat_chain(emissions):
    zeros = emissions.new_zeros(len(TAGS))
    lengths = torch.full((len(emissions),), emissions.size(1))
    return Chain(emissions, Transitions(zeros, zeros.diag(), zeros), lengths)


@cache
def entities(path):
    return {entity.to_tuple() for entity in Tokens([TAGS[tag] for tag in path], IOBES).entities}


def cost_of(path, gold, cost):
    found, expected = entities(tuple(path)), entities(tuple(gold))
    f_score = 2 * len(found & expected) / (len(found) + len(expected)) if found | expected else 1
    wrong = sum(ours != theirs for ours, theirs in zip(path, gold, strict=True))
    return cost.hamming * wrong + cost.f_score * (1 - f_score)


@pytest.fixture
def problem(random_chain):
    """Makes a chain that forbids some moves, though none of gold's, and its gold tags."""

    def make(seed):
        chain = random_chain(seed, [len(row.split()) for row in GOLD], len(TAGS), forbid=0)
        gold, forbidden = encode(GOLD), torch.rand(len(TAGS), len(TAGS)) < 0.3
        forbidden[gold[:, :-1], gold[:, 1:]] = False
        pairs = chain.transitions.pairs.masked_fill(forbidden, -inf)
        return replace(chain, transitions=replace(chain.transitions, pairs=pairs)), gold

    return make


@pytest.mark.parametrize(("cost", "k"), list(zip(COSTS, [1, EVERY_PATH, EVERY_PATH], strict=True)))
@pytest.mark.parametrize("seed", range(4))
def test_search_is_exact_for_hamming_or_when_k_covers_every_path(problem, cost, k, seed):
    chain, gold = problem(seed)
    violator = worst_violator(chain, gold, cost, ROLES, k)
    loss = margin_loss(chain, gold, cost, ROLES, k)

    paths = list(product(range(len(TAGS)), repeat=3))
    scores = chain.score(torch.tensor(paths).expand(len(gold), -1, -1)) - chain.score(gold)[:, None]
    for b, length in enumerate(chain.lengths.tolist()):
        costs = [cost_of(path[:length], gold[b, :length].tolist(), cost) for path in paths]
        violations = scores[b] + scores.new_tensor(costs)
        worst = int(violations.argmax())
        assert violator.tags[b].tolist() == [*paths[worst][:length], *[0] * (3 - length)]
        assert violator.cost[b].item() == pytest.approx(costs[worst])
        assert_close(loss[b], violations[worst])


def test_the_f_score_cost_of_long_and_ill_formed_paths_is_seqevals():
    torch.manual_seed(0)
    gold = torch.randint(len(TAGS), (60, 25))
    paths = torch.where(torch.rand(60, 25) < 0.3, torch.randint_like(gold, len(TAGS)), gold)
    chain = flat_chain(100.0 * one_hot(paths))
    violator = worst_violator(chain, gold, Cost(0, 1), ROLES)

    def names(row):
        return [[TAGS[tag] for tag in row]]

    expected = [
        1 - f1_score(names(truth), names(path), mode="strict", scheme=IOBES)
        for truth, path in zip(gold, paths, strict=True)
    ]
    assert violator.cost.tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("cost", COSTS, ids=str)
def test_a_wider_search_never_finds_a_milder_violator(problem, cost):
    for seed in range(4):
        chain, gold = problem(seed)
        losses = torch.stack([margin_loss(chain, gold, cost, ROLES, k) for k in (1, 2, 8, 64)])
        assert (losses >= 0).all()
        assert (losses.diff(dim=0) >= -1e-12).all()


@pytest.mark.parametrize("cost", COSTS, ids=str)
def test_loss_and_gradient_vanish_just_when_gold_wins_by_the_margin(backend, cost):
    gold = encode(["O S-PER O"])
    # The worst path has one wrong tag, which loses the only entity.
    margin = cost.hamming + cost.f_score
    for lead, expected in (margin + 0.1, 0), (margin - 0.1, 0.1):
        leads = torch.tensor([[100.0], [lead], [100.0]])
        emissions = (leads * one_hot(gold, len(TAGS))).requires_grad_()
        loss = margin_loss(flat_chain(emissions), gold, cost, ROLES)
        loss.sum().backward()
        assert loss.item() == pytest.approx(expected, abs=1e-4)
        assert emissions.grad.abs().sum() == (2 if expected else 0)


@pytest.mark.parametrize(("rival", "expected"), [("O O", 0), ("O S-PER", 3.5), ("I-PER O", 0.5)])
def test_with_no_gold_entity_only_an_invented_one_costs_f_score(backend, rival, expected):
    chain = flat_chain(10.0 * one_hot(encode([rival]), len(TAGS)))
    violator = worst_violator(chain, encode(["O O"]), Cost(0.5, 3), ROLES)
    assert violator.tags.tolist() == encode([rival]).tolist()
    assert violator.cost.tolist() == [expected]


@pytest.mark.parametrize("cost", COSTS, ids=str)
def test_gradients_match_finite_differences(problem, cost):
    chain, gold = problem(0)

    def loss(emissions, *moves):
        return margin_loss(Chain(emissions, Transitions(*moves), chain.lengths), gold, cost, ROLES)

    scores = chain.emissions, *vars(chain.transitions).values()
    leaves = [score.detach().requires_grad_() for score in scores]
    assert loss(*leaves).sum() > 0
    assert torch.autograd.gradcheck(loss, leaves, fast_mode=True)


def test_a_small_cost_is_not_rounded_away_in_bfloat16_emissions(backend):
    chain = flat_chain(torch.full((1, 2, len(TAGS)), 256, dtype=torch.bfloat16))
    assert margin_loss(chain, encode(["O O"]), Cost(0.25, 0), ROLES).tolist() == [0.5]


def test_gold_that_the_chain_forbids_is_refused():
    chain = flat_chain(torch.zeros(2, 2, len(TAGS)))
    chain.transitions.pairs[0, TAGS.index("E-PER")] = -inf
    with pytest.raises(ValueError, match=r"sentence 1 in the batch: \[0, 3\]"):
        margin_loss(chain, encode(["O O", "O E-PER"]), Cost(1, 1), ROLES)


def test_roles_for_another_tag_set_are_refused():
    chain, roles = flat_chain(torch.zeros(1, 2, len(TAGS))), TagRoles.from_tags(["O", "S-PER"])
    with pytest.raises(ValueError, match=r"roles for 8 tags, got \(1, 2\) and 2"):
        margin_loss(chain, encode(["O O"]), Cost(1, 1), roles)


@pytest.mark.parametrize("tags", [["O", "B-PER", "I-PER"], ["U-PER"], ["PER"], ["S-"], [""]])
def test_tags_of_another_scheme_are_refused(tags):
    with pytest.raises(ValueError, match="BIOES"):
        TagRoles.from_tags(tags)


@pytest.mark.parametrize("weights", [(-1, 0), (0, -1), (inf, 0), (0, float("nan"))])
def test_a_cost_must_be_finite_and_not_negative(weights):
    with pytest.raises(ValueError, match="finite and not negative"):
        Cost(*weights)
