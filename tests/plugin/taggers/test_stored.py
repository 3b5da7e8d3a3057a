import json

import pytest
import torch
from allennlp.models.archival import load_archive

from astral_allennlp.errors import AstralError
from tests import ROOT

ENCODER = "model.text_field_embedder.token_embedders.pooled.embedder.model_name"
FROZEN = {
    "trainer.num_epochs": 1,
    "trainer.optimizer.lr": 0,
    "dataset_reader.max_instances": 8,
    "data_loader.batch_sampler.min_batches": 0,
}
NEW_TYPE = ["Ana/B-PER takes aspirin/B-DRUG ."] * 4


def test_a_reloaded_archive_scores_as_the_trained_model_did(tiny_run, allennlp, tmp_path):
    test_file = json.loads((tiny_run / "config.json").read_text())["test_data_path"]
    allennlp("evaluate", tiny_run / "model.tar.gz", test_file, "--output-file", tmp_path / "out")
    reloaded = json.loads((tmp_path / "out").read_text())
    trained = json.loads((tiny_run / "metrics.json").read_text())
    assert reloaded["f1-measure-overall"] == trained["test_f1-measure-overall"] > 0.3
    assert reloaded["loss"] == pytest.approx(trained["test_loss"])


def test_a_newer_format_is_refused(tiny_run, tmp_path):
    weights = {**torch.load(tiny_run / "best.th"), "format.version": torch.tensor(99)}
    torch.save(weights, tmp_path / "newer.th")
    with pytest.raises(AstralError, match="format 99"):
        load_archive(tiny_run, weights_file=tmp_path / "newer.th")


def test_another_encoder_is_refused(tiny_archive, build_encoder):
    with pytest.raises(AstralError, match="is not the one that these weights were trained over"):
        load_archive(tiny_archive, overrides={ENCODER: str(build_encoder(seed=1))})


def test_a_run_can_start_from_an_archive_and_add_types(train, tiny_archive, archive, corpus):
    data = corpus(train=NEW_TYPE, dev=NEW_TYPE)
    run = train(overrides=FROZEN, ASTRAL_DATA=data, ASTRAL_START=tiny_archive)
    old, new = archive.model, load_archive(run / "model.tar.gz").model
    assert new.tags.types == ["DRUG", *old.tags.types]
    kept = torch.tensor([new.tags.names.index(name) for name in old.tags.names])
    assert torch.equal(new.emissions.weight[kept], old.emissions.weight)
    assert torch.equal(new.pairs_scores[kept][:, kept], old.pairs_scores)
    torch.testing.assert_close(new.encoder.state_dict(), old.encoder.state_dict())


@pytest.mark.parametrize("config", ["conll", "lite"])
def test_starting_from_another_network_is_refused(train, tiny_archive, config):
    with pytest.raises(SystemExit, match="holds another network than this config describes"):
        train(f"training_configs/{config}.jsonnet", FROZEN, ASTRAL_START=tiny_archive)


def test_an_adversarys_warm_up_is_no_part_of_the_network(train, tiny_archive):
    warming = {**FROZEN, "model.adversary.warm_up": 1000}
    first = train(overrides=warming, ASTRAL_START=tiny_archive)
    second = train(overrides=warming, ASTRAL_START=first)
    counts = [int(load_archive(run).model.adversary.batches) for run in (first, second)]
    assert counts[0] == counts[1] > 0
    assert load_archive(second, overrides={"model.adversary": None}).model.adversary is None


def test_a_run_from_unnormalised_gated_cnns_keeps_them_so(train, tmp_path):
    tiny = ROOT / "fixtures/tiny.jsonnet"
    (earlier := tmp_path / "earlier.jsonnet").write_text(
        f"(import '{tiny}') {{initial_gain: null}}"
    )
    quick = {
        "trainer.num_epochs": 1,
        "trainer.folds": 0,
        "data_loader.batch_sampler.min_batches": 0,
    }
    first = train(earlier, quick) / "model.tar.gz"
    later = (
        train(overrides=quick | {"trainer.optimizer.lr": 0}, ASTRAL_START=first) / "model.tar.gz"
    )
    before, after = (dict(load_archive(each).model.named_parameters()) for each in (first, later))
    torch.testing.assert_close(after, before)
