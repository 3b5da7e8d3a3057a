import pytest
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models.archival import load_archive
from allennlp.training.optimizers import Optimizer

import astral_allennlp
from astral_allennlp.deploy.export import export_model
from astral_allennlp.plugin.data.passage import PassageIndexer
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.embedders.tuned import TunedEmbedder
from astral_allennlp.text.document import Document

TEXT = "Amara Lindgren joined Northgate Robotics in Copenhagen."


@pytest.fixture(scope="module")
def tuned_run(train):
    quick = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 8, "evaluate_on_test": False}
    return train("training_configs/finetune.jsonnet", quick)


def test_a_sentence_gets_its_own_pieces_of_the_document(tiny_encoder, as_batch):
    sentences = [["Copenhagenesque", "rain"], ["Ana", "left", "Montevideo"]]
    reader = NerReader({"tokens": PassageIndexer()})
    embedder = TunedEmbedder(str(tiny_encoder), precision="float32").eval()
    instances = list(reader.documents_to_instances([Document.from_words(sentences)]))
    ours = embedder(**as_batch(reader, Vocabulary(), instances[::-1])["tokens"]["tokens"])

    words = sentences[0] + sentences[1]
    (pieces,) = embedder.encoder.encode([words], lambda _: None)
    expected = embedder.top(
        torch.from_numpy(pieces).float()[:, 0], embedder.encoder.count_pieces(words).split([2, 3])
    )
    torch.testing.assert_close(torch.cat([ours[1, :2], ours[0]]), expected)
    assert not ours[1, 2].any()


def test_the_top_layers_learn_at_their_own_rate_and_are_archived(tuned_run, tiny_encoder):
    archive = load_archive(tuned_run / "model.tar.gz")
    (embedder,) = (part for part in archive.model.modules() if isinstance(part, TunedEmbedder))
    untrained = TunedEmbedder(str(tiny_encoder), len(embedder.top.layers), precision="float32")
    weights = [each.top.layers[-1].output.dense.weight for each in (embedder, untrained)]
    assert not torch.allclose(*weights, atol=1e-4)

    settings = Params(archive.config["trainer"]["optimizer"].as_dict())
    named = list(archive.model.named_parameters())
    top, rest = Optimizer.from_params(settings, model_parameters=named).param_groups
    assert set(top["params"]) == set(embedder.top.parameters())
    assert top["lr"] < rest["lr"]


def test_an_exported_model_tags_as_the_archive_does(tuned_run, tmp_path):
    export_model(tuned_run, tmp_path / "whole.tar.gz")
    ours, theirs = (
        astral_allennlp.load(model, probabilities=True)(TEXT)
        for model in (tmp_path / "whole.tar.gz", tuned_run)
    )
    assert ours == theirs
