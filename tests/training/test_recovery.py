"""A stopped run must end with the very weights and memory of one that was never stopped."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from allennlp.common import Params
from allennlp.models.archival import load_archive
from allennlp.training import Checkpointer

TINY = Path(__file__).parents[2] / "fixtures/tiny.jsonnet"
SHORT = {
    "train_data_path": str(TINY.parent / "sample/dev.conll"),
    "validation_data_path": None,
    "trainer.num_epochs": 3,
    "trainer.checkpointer.keep_most_recent_by_count": 2,
    "data_loader.batch_sampler.min_batches": 0,
}
AVERAGED = {**SHORT, "trainer.moving_average": {"type": "exponential"}}


@pytest.fixture(scope="module", params=[SHORT, AVERAGED], ids=["plain", "averaged"])
def settings(request):
    return request.param


@pytest.fixture(scope="module")
def unbroken(train, settings):
    return train(overrides=settings)


@pytest.fixture
def go(allennlp, settings, tmp_path):
    return lambda *flags: allennlp(
        "train", TINY, "-s", tmp_path, "-o", json.dumps(settings), *flags
    )


def assert_same_weights(*runs):
    ours, theirs = (load_archive(run / "model.tar.gz").model.state_dict() for run in runs)
    assert any(name.endswith("memory.totals") for name in ours)
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)


@pytest.mark.parametrize("epoch", [1, 3])
def test_a_stop_between_a_checkpoint_and_the_best_weights(
    go, unbroken, tmp_path, monkeypatch, capsys, epoch
):
    save = Checkpointer.save_checkpoint

    def save_and_stop(self, trainer):
        save(self, trainer)
        if trainer._epochs_completed == epoch:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        patch.setattr(Checkpointer, "save_checkpoint", save_and_stop)
        go()
    assert "add --recover" in capsys.readouterr().err
    go("--recover")
    assert capsys.readouterr().out.count("/3  loss") == 3 - epoch
    assert_same_weights(tmp_path, unbroken)
    ours, theirs = (json.loads((run / "metrics.json").read_text()) for run in (tmp_path, unbroken))
    assert ours["training_loss"] == theirs["training_loss"]


def test_a_torn_checkpoint_gives_way_to_the_one_before(go, unbroken, tmp_path):
    shutil.copytree(unbroken, tmp_path, dirs_exist_ok=True)
    torn = tmp_path / "training_state_e3_b0.th"
    torn.write_bytes(torn.read_bytes()[:-100])
    go("--recover")
    assert_same_weights(tmp_path, unbroken)


def test_ctrl_c_inside_a_checkpoint(go, unbroken, tmp_path, monkeypatch):
    save = torch.save

    class Interrupting:
        def __reduce__(self):
            raise KeyboardInterrupt

    def save_or_stop(state, path):
        save([state, Interrupting()] if "training_state_e2" in str(path) else state, path)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        patch.setattr(torch, "save", save_or_stop)
        go()
    go("--recover")
    assert_same_weights(tmp_path, unbroken)


def test_a_stop_while_the_config_is_rewritten_keeps_the_old_one(tmp_path):
    (path := tmp_path / "config.json").write_text('{"a": 1}')
    with pytest.raises(TypeError):
        Params({"a": 2, "b": object()}).to_file(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ['{"a": 1}']


@pytest.mark.parametrize("name", ["config.json", ".config.json.part"])
def test_a_run_that_was_stopped_as_it_began_starts_again(go, unbroken, tmp_path, name):
    (tmp_path / name).write_text('{"trainer": {}}')
    (tmp_path / "vocabulary").mkdir()
    go("--recover")
    assert_same_weights(tmp_path, unbroken)


def test_a_folder_that_is_no_run_is_left_alone(allennlp, tmp_path):
    (tmp_path / "config.json").write_text('{"mine": 1}')
    (tmp_path / "encoders").write_text("precious")
    with pytest.raises(SystemExit, match="needs the config that the run began with"):
        allennlp("train", TINY, "-s", tmp_path, "--recover")
    assert (tmp_path / "encoders").read_text() == "precious"


def test_a_run_that_stopped_early_trains_no_further(allennlp, tmp_path, capsys):
    stuck = {**SHORT, "trainer.patience": 1, "trainer.optimizer.lr": 0, "model.dropout": 0}
    stuck |= {"trainer.num_epochs": 9, "validation_data_path": SHORT["train_data_path"]}
    command = "train", TINY, "-s", tmp_path, "-o", json.dumps(stuck)
    allennlp(*command)
    assert 0 < capsys.readouterr().out.count("/9  loss") < 9
    (tmp_path / "model.tar.gz").unlink()
    allennlp(*command, "--recover")
    assert "/9  loss" not in capsys.readouterr().out
    assert (tmp_path / "model.tar.gz").exists()


def test_a_full_disk_gives_one_message_and_the_run_goes_on(go, unbroken, tmp_path, monkeypatch):
    save = torch.save
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="If the disk is full"):
        patch.setattr(
            torch, "save", lambda s, to: save(s, "/dev/full" if "state_e2" in str(to) else to)
        )
        go()
    go("--recover")
    assert_same_weights(tmp_path, unbroken)
