from itertools import product

import pytest
import torch
from allennlp.models.archival import load_archive

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.corpus.schemes import encode, read_tags
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.adversaries import Adversary

SENTENCES = ["Ana/B-PER left Lima/B-LOC on Monday .", "Hello"]


@pytest.fixture
def learner(tiny_archive, corpus, as_batch):
    """A model of this test's own, in training, and a padded batch."""
    archive = load_archive(tiny_archive)
    instances = list(archive.dataset_reader.read(corpus(train=SENTENCES) / "train.conll"))
    return archive.model, as_batch(archive.dataset_reader, archive.model.vocab, instances)


def loss(model, batch, adversary):
    torch.manual_seed(0)
    model.train().adversary = adversary
    return model(**batch)["loss"]


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("name", ["printed", "abs", "token"])
def test_with_no_epsilon_the_adversarial_loss_is_the_primal_one(learner, name, precision):
    model, batch = learner
    model.training_precision = precision
    assert loss(model, batch, Adversary.by_name(name)(0, 0)) == 2 * loss(model, batch, None)


@pytest.mark.parametrize("name", ["abs", "token"])
@pytest.mark.parametrize("epsilons", [(0.01, 0), (0, 0.01)])
def test_a_small_epsilon_raises_the_loss_and_the_gap_is_logged(learner, name, epsilons):
    model, batch = learner
    gap = loss(model, batch, Adversary.by_name(name)(*epsilons)) - 2 * loss(model, batch, None)
    assert gap > 0
    model.adversary = Adversary.by_name(name)(*epsilons)
    assert model.get_metrics(reset=True)["adversarial-gap"] == pytest.approx(gap.item(), abs=1e-5)


def test_every_weight_is_trained(learner):
    model, batch = learner
    loss(model, batch, model.adversary).backward()
    assert all(p.grad.isfinite().all() and p.grad.any() for p in model.parameters())


def test_padding_and_order_change_no_score(archive, as_batch):
    model, reader = archive.model.eval(), archive.dataset_reader
    short, long = (reader.text_to_instance(s.split()) for s in ("Ana left", "So it goes on and on"))
    alone = model.chain(**as_batch(reader, model.vocab, [short])).emissions[0]
    padded = model.chain(**as_batch(reader, model.vocab, [long, short])).emissions[1, :2]
    torch.testing.assert_close(padded, alone, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    "tags", [["?", "O", "B-PER"], ["B-PER", "?", "O"], ["?", "I-LOC", "?"], ["?", "?", "?"]]
)
def test_partial_labels_sum_over_every_path_that_agrees(archive, tags):
    model, torch_rng = archive.model, torch.Generator().manual_seed(0)
    count = len(model.tags.names)
    emissions = torch.randn(1, 3, count, generator=torch_rng)
    chain = Chain(emissions, model.transitions(), torch.tensor([3]))
    paths = list(product(range(count), repeat=3))
    scores = chain.score(torch.tensor([paths]))[0]
    agrees = [
        all(t in ("?", found) for t, found in zip(tags, encode(spans, 3), strict=True))
        for spans in map(model.tags.spans, paths)
    ]
    expected = scores.logsumexp(0) - scores[torch.tensor(agrees)].logsumexp(0)
    ours = model.loss(chain, torch.zeros(1, 3).long(), [read_tags("abc", tags, "BIO")])
    torch.testing.assert_close(ours[0], expected, atol=1e-4, rtol=0)


def test_a_loss_that_is_not_finite_names_its_batch(learner):
    model, batch = learner
    model.emissions.bias.data.fill_(torch.nan)
    with pytest.raises(AstralError, match="on the batch that begins 'Ana left Lima"):
        loss(model, batch, None)


def test_epsilon_warms_up_and_goes_on_from_a_checkpoint():
    first, recovered = (Adversary.by_name("token")(0.4, 0.8, warm_up=4) for _ in range(2))
    assert [first.next_attack().embedded_epsilon for _ in range(2)] == [0.1, 0.2]
    recovered.load_state_dict(first.state_dict())
    later = [recovered.next_attack().encoded_epsilon for _ in range(3)]
    assert later == pytest.approx([0.6, 0.8, 0.8])


def test_the_entity_bias_is_paid_once_an_entity_and_not_in_the_loss(learner, tiny_archive):
    plain, batch = learner
    biased = load_archive(tiny_archive, overrides={"model.entity_bias": 1.5}).model
    assert biased.eval()(**batch)["loss"] == plain.eval()(**batch)["loss"]
    tags = ["B-PER", "I-PER", "E-PER", "O", "S-LOC", "O"], ["O"] * 6
    paths = torch.tensor([[plain.tags.names.index(tag) for tag in row] for row in tags])
    with_it, without = (m.chain(batch["tokens"], batch["metadata"]) for m in (biased, plain))
    assert (with_it.score(paths) - without.score(paths)).tolist() == pytest.approx([3, 0], abs=1e-4)
