"""Real runs in two processes, over loopback."""

import json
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

ROOT = Path(__file__).parents[2]
# One step of plain descent on the whole corpus, so the weights show the gradient.
ONE_STEP = {
    "trainer.num_epochs": 1,
    "trainer.optimizer": {"type": "sgd", "lr": 0.5},
    "trainer.learning_rate_scheduler": None,
    "data_loader.batch_sampler.min_batches": 0,
    "validation_data_loader.batch_sampler.batch_size": 1,
}
# No word is in two training sentences, since a word pools only within its worker's batch.
TRAIN = "Ana B-PER\nleft O\n\nLima B-LOC\nCy B-PER\nDi B-PER\n\nBo B-PER\n\nOslo B-LOC\nEd B-PER\n"
DEV = "Ana B-PER\n\nBo B-PER\n\nLima B-LOC\n\nBo B-PER\nwon O\n\nnear O\nOslo B-LOC\n"


@pytest.fixture
def start(tmp_path, tiny_encoder):
    for split, rows in {"train": TRAIN, "dev": DEV, "test": DEV}.items():
        (tmp_path / f"{split}.conll").write_text(rows)
    variables = {"ASTRAL_DATA": tmp_path, "ASTRAL_ENCODER": tiny_encoder, "OMP_NUM_THREADS": "1"}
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
    config.write_text(f"(import {tiny}) {{ dropout: 0, model+: {model} }}")
    return config


@pytest.mark.parametrize(
    ("model", "nodes"), [("{}", 1), ("{type: 'astral_margin_tagger', cost: 'integrated'}", 2)]
)
def test_two_workers_end_with_one_process_s_weights_memory_and_scores(
    start, train, tmp_path, model, nodes
):
    config = write_config(tmp_path, model)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    layout = {"cuda_devices": [-1] * (2 // nodes), "num_nodes": nodes, "primary_port": port}
    overrides = {**ONE_STEP, "distributed": layout}
    parents = [
        start(config, tmp_path / f"node{n}", overrides, f"--node-rank={n}") for n in range(nodes)
    ]
    assert [parent.wait(240) for parent in parents] == [0] * nodes
    runs = tmp_path / "node0", train(config, ONE_STEP, ASTRAL_DATA=tmp_path)

    ours, theirs = (in_order(torch.load(run / "best.th")) for run in runs)
    torch.testing.assert_close(ours, theirs)
    ours, theirs = (scores(run) for run in runs)
    assert ours == theirs
    assert any(ours.values())


def in_order(weights):
    """A memory's rows are in the order in which it met the words."""
    (prefix,) = (name[:-4] for name in weights if name.endswith("memory.keys"))
    order = weights[prefix + "keys"].argsort()
    return {name: w[order] if name.startswith(prefix) else w for name, w in weights.items()}


def scores(run):
    metrics = json.loads((run / "metrics.json").read_text())
    return {k: v for k, v in metrics.items() if k.startswith(("val", "test")) and "loss" not in k}


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it finds workers through /proc")
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_no_worker_outlives_its_parent(start, tmp_path, stop, status):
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
    parent.send_signal(stop)
    assert parent.wait(30) == status
    if stop == signal.SIGTERM:  # the parent lives to end them first
        assert not any(stat.exists() for stat in workers)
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


def test_a_workers_mistake_gives_one_message_even_in_recovering_no_run(start, tmp_path, capfd):
    overrides = {"model.dropout": 30, "distributed": {"cuda_devices": [-1, -1]}}
    parent = start(write_config(tmp_path, "{}"), tmp_path / "run", overrides, "--recover")
    assert parent.wait(240) == 1
    errors = capfd.readouterr().err
    assert "error: The config has a value out of range" in errors
    assert "Traceback" not in errors
