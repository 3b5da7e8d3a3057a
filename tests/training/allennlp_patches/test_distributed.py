"""Real runs in two processes, over loopback."""

import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
import torch

from astral_allennlp.archive.manifest import read_manifest
from tests import ROOT

# One step of plain descent on the whole corpus, so the weights show the gradient.
ONE_STEP = {
    "trainer.num_epochs": 1,
    "trainer.folds": 0,
    "trainer.optimizer": {"type": "sgd", "lr": 0.5},
    "trainer.learning_rate_scheduler": None,
    "data_loader.batch_sampler.min_batches": 0,
    "validation_data_loader.batch_sampler.batch_size": 1,
}
# No word is in two training sentences, since a word pools only within its worker's batch.
TRAIN = "Ana B-PER\nleft O\n\nLima B-LOC\nCy B-PER\nDi B-PER\n\nBo B-PER\n\nOslo B-LOC\nEd B-PER\n"
DEV = "Ana B-PER\n\nBo B-PER\n\nLima B-LOC\n\nBo B-PER\nwon O\n\nnear O\nOslo B-LOC\n"


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "data").mkdir()
    for split, rows in {"train": TRAIN, "dev": DEV, "test": DEV}.items():
        (folder / f"{split}.conll").write_text(rows)
    return folder


@pytest.fixture
def start(data, tiny_encoder):
    variables = {"ASTRAL_DATA": data, "ASTRAL_ENCODER": tiny_encoder, "OMP_NUM_THREADS": "1"}
    processes = []

    def run(config, folder, overrides, *flags):
        command = [Path(sys.executable).with_name("allennlp"), "train", config, "-s", folder]
        command += ["-o", json.dumps(overrides), *flags, "--include-package", "astral_allennlp"]
        # As a job in a script's background is.
        deaf = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
        processes.append(subprocess.Popen(command, env=os.environ | variables, preexec_fn=deaf))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()


def write_config(folder, model):
    config = folder / "config.jsonnet"
    tiny = json.dumps(str(ROOT / "fixtures/tiny.jsonnet"))
    config.write_text(
        f"(import {tiny}) {{ dropout: 0, adversary+: {{every: 1}}, model+: {model} }}"
    )
    return config


def test_two_workers_go_on_from_a_model_as_one_process_does(train, data, tiny_archive, tmp_path):
    config, variables = write_config(tmp_path, "{}"), {"ASTRAL_DATA": f"{data}=LOC,MISC,ORG,PER"}
    runs = [
        train(config, ONE_STEP | layout, ASTRAL_START=tiny_archive, **variables)
        for layout in ({"distributed": {"cuda_devices": [-1, -1]}}, {})
    ]
    assert_same_results(*runs)


def test_two_nodes_train_a_margin_tagger_as_one_process_does(start, train, data, tmp_path):
    config = write_config(tmp_path, "{type: 'astral_margin_tagger', cost: 'integrated'}")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    layout = {"cuda_devices": [-1], "num_nodes": 2, "primary_port": port}
    one_step = ONE_STEP | {"trainer.min_documents": 1}  # or both memories would be empty
    overrides = {**one_step, "distributed": layout}
    parents = [start(config, tmp_path / f"node{n}", overrides, f"--node-rank={n}") for n in (0, 1)]
    assert [parent.wait(240) for parent in parents] == [0, 0]
    assert_same_results(tmp_path / "node0", train(config, one_step, ASTRAL_DATA=data))


def assert_same_results(*runs):
    """The weights, the pooled memory, the scores and the manifest."""
    ours, theirs = (in_order(torch.load(run / "best.th")) for run in runs)
    torch.testing.assert_close(ours, theirs)
    ours, theirs = (scores(run) for run in runs)
    assert ours == theirs
    assert any(ours.values())
    ours, theirs = (read_manifest(run / "model.tar.gz") for run in runs)
    assert ours == theirs
    assert ours.data["train"].sentences == 4


def in_order(weights):
    """A memory's rows are in the order in which it met the words."""
    (prefix,) = (name[:-4] for name in weights if name.endswith("memory.keys"))
    order = weights[prefix + "keys"].argsort()
    return {name: w[order] if name.startswith(prefix) else w for name, w in weights.items()}


def scores(run):
    metrics = json.loads((run / "metrics.json").read_text())
    return {k: v for k, v in metrics.items() if k.startswith(("val", "test")) and "loss" not in k}


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it finds workers through /proc")
def test_no_worker_outlives_a_parent_that_is_killed(start, tmp_path):
    overrides = {"trainer.num_epochs": 10_000, "distributed": {"cuda_devices": [-1, -1]}}
    parent = start(write_config(tmp_path, "{}"), tmp_path / "run", overrides)
    while not (tmp_path / "run/out_worker1.log").exists():
        assert parent.poll() is None
        time.sleep(0.1)
    commands = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if stat.read_text().rpartition(")")[2].split()[1] == str(parent.pid):
                commands[stat] = stat.with_name("cmdline").read_text()
    workers = [stat for stat, command in commands.items() if "spawn_main" in command]
    assert len(workers) == 2
    parent.kill()
    deadline = time.monotonic() + 30
    while (left := list(filter(is_running, workers))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for stat in left:
        os.kill(int(stat.parent.name), signal.SIGKILL)
    assert not left


def is_running(stat):
    with suppress(OSError):
        return stat.read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.parametrize("failure", ["SIGTERM", "mistake"])
def test_a_parent_that_fails_ends_its_workers_with_one_message(
    allennlp, data, tmp_path, monkeypatch, failure
):
    from allennlp.common.util import SigTermReceived

    worker = multiprocessing.get_context("spawn").Process(target=time.sleep, args=[60])

    def spawn(*args, **kwargs):
        worker.start()
        if failure == "SIGTERM":
            raise SigTermReceived
        traceback = "Traceback (most recent call last):\nastral_allennlp.errors.AstralError: No."
        raise torch.multiprocessing.ProcessRaisedException(traceback, 0, worker.pid)

    monkeypatch.setattr(torch.multiprocessing, "spawn", spawn)
    overrides = json.dumps({"distributed": {"cuda_devices": [-1, -1]}})
    command = "train", write_config(tmp_path, "{}"), "-s", tmp_path / "run", "-o", overrides
    with pytest.raises(SystemExit, match="^143$" if failure == "SIGTERM" else "^error: No.$"):
        allennlp(*command, "--recover", ASTRAL_DATA=data)  # though there is no run to recover
    assert worker.exitcode == -signal.SIGKILL
