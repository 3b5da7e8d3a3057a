"""Kills real runs and damages their archive, and counts what was lost.

    ASTRAL_DATA=data/wnut17 \\
        python benchmarks/survival.py training_configs/wnut.jsonnet runs/survival

It exits with status 1 if a recovered run or a damaged archive gave another result.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import torch
import typer
from allennlp.models.archival import extracted_archive
from tqdm import trange

import astral_allennlp

SIGNALS = signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT
TEXT = "Amara Lindgren joined Northgate Robotics in Copenhagen."


def start(command: Sequence[object], run: Path, cache: Path) -> subprocess.Popen[bytes]:
    program = Path(sys.executable).with_name("allennlp")
    flags = "-s", run, "--recover", "--include-package", "astral_allennlp"
    with run.with_suffix(".log").open("a") as log:
        return subprocess.Popen(
            [program, *map(str, command), *flags],
            env=os.environ | {"ASTRAL_CACHE": str(cache)},
            stdout=log,
            stderr=log,
            # A job in the background inherits a deaf ear for Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )


def weights(run: Path) -> dict[str, torch.Tensor]:
    with extracted_archive(run / "model.tar.gz") as folder:
        return torch.load(Path(folder, "weights.th"))


def being_stored(run: Path) -> set[Path]:
    """The checkpoints, and any checkpoint or archive that is not yet written whole."""
    patterns = "*state*.th", ".*.part/*state*.th", ".*.part/model.tar.gz"
    found: set[Path] = set()
    for pattern in patterns:
        with suppress(FileNotFoundError):  # a folder can go while it is listed
            found.update(run.glob(pattern))
    return found


def stop(child: subprocess.Popen[bytes], run: Path, longest: float, coin: random.Random) -> str:
    """Says what it stopped, if anything. Storing takes moments, so some stops wait for it."""
    before, aimed = being_stored(run), coin.random() < 0.3
    deadline = time.monotonic() + (1e9 if aimed else coin.uniform(0, longest))
    while child.poll() is None:
        new = being_stored(run) - before if aimed else set()
        if new or time.monotonic() > deadline:
            child.send_signal(coin.choice(SIGNALS))
            if not child.wait():
                return ""
            if new:
                return "archiving" if ".tar" in new.pop().suffixes else "a checkpoint"
            return "a later epoch" if before else "start-up, encoding or the first epoch"
        time.sleep(0.005)
    if child.returncode:
        sys.exit(f"error: a run failed; see {run.with_suffix('.log')}")
    return ""


def kill_runs(command: Sequence[object], out: Path, kills: int, longest: float) -> bool:
    """The first broken run has a cold cache of its own, so that it is stopped in encoding too."""
    coin, moments, verdicts = random.Random(0), Counter(), []
    while moments.total() < kills:
        run = out / f"broken-{len(verdicts)}"
        while moments.total() < kills:
            if not (moment := stop(start(command, run, out / "cache"), run, longest, coin)):
                break
            moments[moment] += 1
            print(f"stop {moments.total()}: in {moment}", file=sys.stderr)
        else:
            start(command, run, out / "cache").wait()
        ours, theirs = weights(run), weights(out / "unbroken")
        verdicts.append(all(torch.equal(ours[name], theirs[name]) for name in theirs))
    print(f"{kills} stops: {dict(moments)}")
    print(f"{sum(verdicts)} of {len(verdicts)} stopped runs end with the unbroken run's weights")
    return all(verdicts)


def damaged(whole: bytes, coin: random.Random) -> bytes:
    """Cut short, with a bit flipped, or with a block zeroed. The ends get most of the blows."""
    distance = int(len(whole) ** coin.random())
    at = coin.choice([distance - 1, len(whole) - distance, coin.randrange(len(whole))])
    flipped, zeros = bytes([whole[at] ^ 1 << coin.randrange(8)]), bytes(len(whole[at : at + 512]))
    patch = coin.choice([None, flipped, flipped, zeros])
    return whole[:at] if patch is None else whole[:at] + patch + whole[at + len(patch) :]


def damage_archives(archive: Path, count: int) -> bool:
    whole, copy, coin = archive.read_bytes(), archive.with_name("damaged.tar.gz"), random.Random(0)
    expected, outcomes = astral_allennlp.load(archive, probabilities=True)(TEXT), Counter()
    for _ in trange(count, desc="damaging"):
        copy.write_bytes(damaged(whole, coin))
        try:
            result = astral_allennlp.load(copy, probabilities=True)(TEXT)
            outcomes["the same answer" if result == expected else "WRONG"] += 1
        except astral_allennlp.AstralError:
            outcomes["refused"] += 1
    print(f"{count} damaged archives: {dict(outcomes)}")
    return not outcomes["WRONG"]


def main(
    config: Path,
    out: Annotated[Path, typer.Argument(help="A new folder for the runs.")],
    kills: Annotated[int, typer.Option(min=1)] = 20,
    archives: Annotated[int, typer.Option(min=1)] = 200,
    epochs: Annotated[int, typer.Option(min=1)] = 4,
    longest: Annotated[float, typer.Option(help="Seconds before a random stop, at most.")] = 40,
) -> None:
    """Kill real runs and damage their archive."""
    if out.exists():
        sys.exit(f"error: {out} exists; name a new folder")
    out.mkdir(parents=True)
    command = "train", config, "-o", json.dumps({"trainer.num_epochs": epochs})
    print("training the unbroken run", file=sys.stderr)
    if start(command, out / "unbroken", out / "cache").wait():
        sys.exit(f"error: the unbroken run failed; see {out / 'unbroken.log'}")
    shutil.rmtree(out / "cache", ignore_errors=True)
    recovered = kill_runs(command, out, kills, longest)
    refused = damage_archives(out / "unbroken/model.tar.gz", archives)
    sys.exit(0 if recovered and refused else 1)


if __name__ == "__main__":
    typer.run(main)
