"""Configs as a user would write them by hand: no indexer, and no input width."""

from copy import deepcopy
from itertools import product

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import import_module_and_submodules
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TokenEmbedder

from astral_allennlp.errors import AstralError
from tests import ROOT

import_module_and_submodules("astral_allennlp.plugin")

SENTENCES = ["Ana/B-PER Ruiz/I-PER left Lima/B-LOC", "it rained on Ana/B-PER", "Lima/B-LOC"]
TAGGERS = [f"astral_{loss}_tagger" for loss in ("crf", "margin", "softmax", "nested")]
ENCODERS = {
    "astral_bilstm": {"hidden_size": 3},
    "astral_gated_cnn": {"channels": 5},
    "lstm": {"hidden_size": 3, "bidirectional": True},
    "feedforward": {"feedforward": {"num_layers": 1, "hidden_dims": 7, "activations": "tanh"}},
}
EMBEDDERS = {
    "astral_casing": {},
    "astral_characters": {},
    "astral_chinese": {"unit": "bigrams"},
    "astral_mentions": {},
    "astral_pooled": {"embedder": "astral_characters", "contextualiser": "astral_gated_cnn"},
    "astral_student": {"hash_buckets": 16},
    "astral_transformer": {"model_name": ...},
    "astral_tuned_transformer": {"model_name": ...},
    "astral_vectors": {},
    "astral_words": {},
    "embedding": {"embedding_dim": 4, "vocab_namespace": "own"},
    "character_encoding": {
        "embedding": {"embedding_dim": 4, "vocab_namespace": "token_characters"},
        "encoder": {"type": "cnn", "embedding_dim": 4, "num_filters": 2},
    },
    "pretrained_transformer_mismatched": {"model_name": ...},
}
BILSTM = {"type": "astral_bilstm", "hidden_size": 3}


@pytest.fixture
def build(corpus, as_batch):
    path = corpus(train=SENTENCES) / "train.conll"

    def model_and_batch(embedder, reader="astral_ner", **model):
        model = {"type": "astral_crf_tagger", "encoder": BILSTM, **model}
        model["text_field_embedder"] = {"token_embedders": {"input": embedder}}
        config = Params(deepcopy({"dataset_reader": reader, "model": model}))
        reader = DatasetReader.from_params(config["dataset_reader"])
        instances = list(reader.read(path))
        vocab = Vocabulary.from_instances(instances)
        torch.manual_seed(0)
        return Model.from_params(config["model"], vocab=vocab), as_batch(reader, vocab, instances)

    return model_and_batch


@pytest.fixture
def embedder(request, tiny_encoder):
    given = EMBEDDERS[request.param].items()
    return {"type": request.param} | {k: str(tiny_encoder) if v is ... else v for k, v in given}


def check_a_step_trains(model, batch):
    before = model.emissions.weight.detach().clone()
    model.train()(**batch)["loss"].backward()
    assert all(each.grad.isfinite().all() for each in model.parameters() if each.grad is not None)
    torch.optim.SGD(model.parameters(), lr=0.01).step()
    assert not model.emissions.weight.equal(before)
    with torch.no_grad():
        assert list(map(len, model.eval()(**batch)["tags"])) == [4, 4, 1]


@pytest.mark.parametrize(
    ("base", "listed"), [(TokenEmbedder, EMBEDDERS), (Seq2SeqEncoder, ENCODERS), (Model, TAGGERS)]
)
def test_every_component_of_ours_is_tried_here(base, listed):
    assert {name for name in base.list_available() if name.startswith("astral_")} <= set(listed)


@pytest.mark.parametrize("embedder", EMBEDDERS, indirect=True)
def test_every_embedder_trains_under_every_encoder_and_tagger(build, embedder):
    for name, tagger in product(ENCODERS, TAGGERS):
        encoder = {"type": name, **ENCODERS[name]}
        check_a_step_trains(*build(embedder, type=tagger, encoder=encoder, adversary="token"))


@pytest.mark.parametrize("embedder", EMBEDDERS, indirect=True)
def test_every_embedder_can_be_pooled_under_the_margin_loss(build, embedder):
    pooled = {"type": "astral_pooled", "embedder": embedder}
    check_a_step_trains(*build(pooled, type="astral_margin_tagger"))


def test_inferred_widths_give_the_weights_that_typed_ones_do(build):
    gate = {"type": "astral_gated_cnn", "channels": 5}
    inferred, _ = build("astral_casing", pre_encoder=gate, post_encoder=dict(gate))
    torch.manual_seed(0)
    TokenEmbedder.by_name("astral_casing")()
    # The order of a tagger's arguments, in which a seed's numbers are drawn.
    typed = {
        "encoder": Seq2SeqEncoder.by_name("astral_bilstm")(20 + 5, 3),
        "pre_encoder": Seq2SeqEncoder.by_name("astral_gated_cnn")(20, 5),
        "post_encoder": Seq2SeqEncoder.by_name("astral_gated_cnn")(2 * 3, 5),
    }
    for name, encoder in typed.items():
        torch.testing.assert_close(getattr(inferred, name).state_dict(), encoder.state_dict())


def test_a_typed_width_is_checked_and_not_replaced(build):
    with pytest.raises(ConfigurationError, match="must match encoder's input"):
        build("astral_casing", encoder=BILSTM | {"input_dim": 7})


def test_an_indexer_that_the_reader_names_is_kept_and_reaches_the_pool(build):
    lower = {"type": "astral_pooled", "indexer": {"type": "single_id", "lowercase_tokens": True}}
    reader = {"type": "astral_ner", "token_indexers": {"input": lower}}
    model, _ = build({"type": "astral_pooled", "embedder": "astral_words"}, reader)
    words = model.vocab.get_token_to_index_vocabulary()
    assert ("ana" in words, "Ana" in words) == (True, False)
    assert model.text_field_embedder.token_embedder_input.indexer.indexer.lowercase_tokens


def test_mentions_alone_have_a_vocabulary(build):
    assert "rained" in build("astral_mentions")[0].vocab.get_token_to_index_vocabulary()


def test_every_missing_key_is_named_at_once_and_nothing_is_written(tmp_path):
    embedders = {"pooled": {"type": "astral_pooled", "embedder": "astral_transformer"}}
    model = {
        "type": "astral_margin_tagger",
        "text_field_embedder": {"token_embedders": embedders},
        "encoder": "astral_bilstm",
        "adversary": {"every": 2},
    }
    with pytest.raises(AstralError) as refusal:
        train_model(Params({"dataset_reader": "astral_ner", "model": model}), tmp_path / "run")
    assert str(refusal.value).split()[6:] == [
        "train_data_path",
        "model.text_field_embedder.token_embedders.pooled.embedder.model_name",
        "model.encoder.hidden_size",
        "model.adversary.type",
        "data_loader",
        "trainer",
    ]
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("example", "tagger"),
    [("astral", "astral_margin_tagger"), ("he_sun", "astral_crf_tagger")],
)
def test_overriding_the_type_alone_swaps_an_examples_tagger(train, monkeypatch, example, tagger):
    monkeypatch.chdir(ROOT)
    overrides = {"model.type": tagger, "trainer.num_epochs": 1, "dataset_reader.max_instances": 8}
    run = train(f"training_configs/examples/{example}.jsonnet", overrides)
    assert (run / "model.tar.gz").exists()
