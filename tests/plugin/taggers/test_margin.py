import json
from itertools import product

import pytest
import torch
from allennlp.common import Params
from allennlp.common.util import import_module_and_submodules
from allennlp.data import Vocabulary
from seqeval.metrics.sequence_labeling import get_entities

from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.taggers.margin import MarginTagger
from astral_allennlp.plugin.taggers.softmax import SoftmaxTagger

SENTENCES = ["Ana/B-PER Ruiz/I-PER left", "it rained", "Lima/B-LOC"]


@pytest.fixture
def build(corpus, as_batch):
    """A small tagger with random weights, and its training data as one batch."""
    import_module_and_submodules("astral_allennlp.plugin")

    def tagger(sentences=SENTENCES, kind=MarginTagger, **settings):
        reader = NerReader()
        instances = list(reader.read(corpus(train=sentences) / "train.conll"))
        vocab = Vocabulary.from_instances(instances)
        config = {
            "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 4}}},
            "encoder": {"type": "astral_bilstm", "input_dim": 4, "hidden_size": 3},
        }
        torch.manual_seed(0)
        model = kind.from_params(Params(config | settings), vocab=vocab)
        for parameter in model.parameters():
            if parameter.requires_grad:
                parameter.data.normal_()
        return model, as_batch(reader, vocab, instances)

    return tagger


@pytest.mark.parametrize(
    ("cost", "per_tag", "per_f"),
    [
        ({"type": "hamming", "kappa": 3}, 3, 0),
        ({"type": "f_score", "kappa": 3}, 0, 3),
        ({"type": "integrated", "kappa": 3, "beta": 0.5}, 1.5, 3),
        ("integrated", 0.2 * 0.2, 0.2),
    ],
)
def test_each_cost_gives_the_hinge_that_enumeration_does(build, cost, per_tag, per_f):
    model, batch = build(cost=cost, k=100)
    chain, names, hinges = model.chain(batch["tokens"], batch["metadata"]), model.tags.names, []
    moves = chain.transitions
    for row, length in enumerate(chain.lengths.tolist()):
        gold, scores, costs = tuple(batch["tags"][row, :length].tolist()), {}, {}
        for path in product(range(len(names)), repeat=length):
            ours, theirs = (set(get_entities([names[t] for t in p])) for p in (gold, path))
            f_score = 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours | theirs else 1
            costs[path] = per_f * (1 - f_score) + per_tag * sum(map(int.__ne__, gold, path))
            steps = (
                moves.start[path[0]] + moves.pairs[path[:-1], path[1:]].sum() + moves.end[path[-1]]
            )
            scores[path] = (steps + chain.emissions[row, range(length), path].sum()).item()
        hinges.append(max(scores[path] + costs[path] for path in scores) - scores[gold])
    assert model(**batch)["loss"].item() == pytest.approx(sum(hinges) / len(hinges), rel=1e-5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cost": {"type": "hamming", "kappa": -1}}, "kappa or beta"),
        ({"cost": {"type": "integrated", "beta": -1}}, "kappa or beta"),
        ({"cost": "f_score", "k": 0}, "k must be at least 1"),
        ({"cost": "f_score", "temperature": 0}, "temperature must be above 0"),
    ],
)
def test_a_wrong_setting_is_named_before_training(build, settings, message):
    with pytest.raises(AstralError, match=message):
        build(**settings)


def test_temperature_scales_the_scores_of_predictions_and_leaves_the_loss(build):
    (plain, batch), (cold, _) = build(cost="hamming"), build(cost="hamming", temperature=0.25)
    before, after = (m.chain(batch["tokens"], batch["metadata"]).k_best(3) for m in (plain, cold))
    assert after.tags.equal(before.tags)
    torch.testing.assert_close(after.scores, 4 * before.scores)
    assert cold(**batch)["loss"] == plain(**batch)["loss"]


def test_partial_tags_can_be_scored_but_not_trained_on(build):
    model, batch = build(["Ana/B-PER left Lima/?"], cost="integrated")
    with pytest.raises(AstralError, match=r"'Ana left Lima' has a `\?`.*astral_crf_tagger"):
        model(**batch)
    assert model.eval()(**batch)["loss"].item() == 0


def test_the_margin_loss_trains_astrals_embedders_against_its_adversary(train):
    loss = {"model.type": "astral_margin_tagger", "model.cost": "integrated"}
    run = train(overrides={**loss, "trainer.num_epochs": 2, "evaluate_on_test": False})
    metrics = json.loads((run / "metrics.json").read_text())
    assert metrics["training_adversarial-gap"] > 0
    first = json.loads((run / "metrics_epoch_0.json").read_text())
    assert metrics["training_loss"] < first["training_loss"]


def test_the_softmax_tagger_scores_and_tags_each_token_alone(build):
    model, batch = build(kind=SoftmaxTagger)
    chain = model.chain(batch["tokens"], batch["metadata"])
    logits, gold = chain.emissions[chain.mask], batch["tags"][chain.mask]
    expected = torch.nn.functional.cross_entropy(logits, gold, reduction="sum") / len(SENTENCES)
    assert model(**batch)["loss"].item() == pytest.approx(expected.item(), rel=1e-5)
    assert chain.viterbi()[chain.mask].tolist() == logits.argmax(1).tolist()
