"""A stopped run must end with the very weights and memory of one that was never stopped."""

import io
import json
import shutil

import pytest
import torch
from allennlp.common import Params
from allennlp.training import Checkpointer

from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.archive.reading import read_members
from tests import ROOT

TINY = ROOT / "fixtures/tiny.jsonnet"
SHORT = {
    "train_data_path": str(TINY.parent / "sample/dev.conll"),
    "validation_data_path": None,
    "dataset_reader.max_instances": 8,
    "trainer.num_epochs": 3,
    "trainer.min_documents": 2,
    "trainer.checkpointer.keep_most_recent_by_count": 2,
    "data_loader.batch_sampler.min_batches": 0,
    "data_loader.batch_sampler.batch_size": 4,
}
AVERAGED = {**SHORT, "trainer.moving_average": {"type": "exponential"}}


@pytest.fixture(scope="module")
def settings(request):
    return getattr(request, "param", SHORT)


@pytest.fixture(scope="module")
def unbroken(train, settings):
    return train(overrides=settings)


@pytest.fixture
def go(allennlp, settings, tmp_path):
    return lambda *flags: allennlp(
        "train", TINY, "-s", tmp_path, "-o", json.dumps(settings), *flags
    )


def assert_same_weights(*runs):
    archived = (read_members(run / "model.tar.gz", ["weights.th"])["weights.th"] for run in runs)
    ours, theirs = (torch.load(io.BytesIO(weights)) for weights in archived)
    assert any(name.endswith("memory.totals") for name in ours)
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("settings", "epoch"), [(SHORT, 3), (AVERAGED, 1), (AVERAGED, 3)], indirect=["settings"]
)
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
    assert read_manifest(tmp_path / "model.tar.gz") == read_manifest(unbroken / "model.tar.gz")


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
    (tmp_path / name).write_text('{"dataset_reader": {}, "train_data_path": "", "trainer": {}}')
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


@pytest.mark.parametrize("first_release", [False, True])
def test_a_recovered_run_holds_out_what_it_began_with(allennlp, tmp_path, first_release):
    (data := tmp_path / "data.conll").write_text("".join(f"A{n} B-X\n\n" for n in range(30)))
    run = tmp_path / "run"
    overrides = {"trainer.num_epochs": 1, "data_loader.batch_sampler.min_batches": 0}
    command = "train", TINY, "-s", run, "-o", json.dumps(overrides)
    earlier = tmp_path / "earlier.jsonnet"  # as that release's `conll.jsonnet` was
    adversary = "{type: 'token', embedded_epsilon: 0.01, encoded_epsilon: 0.01}"
    typed = "model+: {encoder+: {input_dim: 72}}"
    earlier.write_text(f"(import '{TINY}') {{initial_gain: null, adversary: {adversary}, {typed}}}")
    allennlp("train", earlier if first_release else TINY, *command[2:], ASTRAL_DATA=data)
    began = read_manifest(run)
    if first_release:
        (run / "run_version.txt").unlink()
    allennlp(*command, "--recover", ASTRAL_DATA=data)
    recovered = read_manifest(run)
    if first_release:  # which held out exactly a tenth
        assert recovered.data["dev"].sentences == 3
        assert "dev" not in began.data
    else:
        assert recovered == began
