import json
import os
import subprocess
import sys

import pytest
import torch

from astral_allennlp.encoders.precision import flushing_subnormals
from tests import ROOT

pytestmark = pytest.mark.skipif(
    not torch.set_flush_denormal(False), reason="this CPU cannot flush subnormal floats"
)

TINY = ROOT / "fixtures/tiny.jsonnet"
TRAIN_AND_COUNT = """
import torch
from allennlp.commands import main
from allennlp.training import TrainerCallback

@TrainerCallback.register("count")
class Count(TrainerCallback):
    def on_epoch(self, *args, **kwargs):
        products = torch.full((1_000_000,), 1e-20) * 1e-20  # enough for each thread to get some
        print("subnormals:", int(products.view(torch.int32).count_nonzero()))

torch.set_num_threads(2)
main(prog="allennlp")
"""


def is_flushing():
    return (torch.tensor(1e-20) * 1e-20).view(torch.int32).item() == 0


def test_no_thread_of_a_run_makes_subnormals(tiny_encoder, tmp_path):
    overrides = {
        "trainer.num_epochs": 1,
        "trainer.folds": 0,
        "trainer.callbacks": ["count"],
        "data_loader.batch_sampler.min_batches": 0,
        "dataset_reader.max_instances": 12,
    }
    arguments = ["train", TINY, "-s", tmp_path, "-o", json.dumps(overrides)]
    done = subprocess.run(
        [sys.executable, "-c", TRAIN_AND_COUNT, *arguments, "--include-package", "astral_allennlp"],
        env={**os.environ, "ASTRAL_ENCODER": str(tiny_encoder)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "subnormals: 0\n" in done.stdout
    assert "subnormal " not in done.stderr  # numpy can warn of the mode


def test_the_callers_mode_comes_back():
    with pytest.raises(KeyboardInterrupt), flushing_subnormals():
        with flushing_subnormals():
            pass
        assert is_flushing()
        raise KeyboardInterrupt
    assert not is_flushing()
