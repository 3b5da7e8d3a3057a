"""Trains each config with each seed, and prints the mean and spread of its scores.

    ASTRAL_DATA=data/wnut17 python benchmarks/experiment.py runs/wnut \\
        training_configs/wnut.jsonnet 'training_configs/wnut.jsonnet{channels: 0}' --seeds 5

A config may be followed by a Jsonnet object that changes its settings. Run the command again and
it goes on: only runs that are unfinished, or whose config has changed, are trained. Tune with
--dev-only, then leave it out for the config you chose: its runs are scored on test as they are.
"""

import json
import logging
import os
import re
import statistics
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import typer
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.plugins import import_plugins
from allennlp.common.util import import_module_and_submodules
from allennlp.data import DataLoader
from allennlp.models.archival import Archive, load_archive
from allennlp.training import TrainerCallback
from allennlp.training.util import evaluate

from astral_allennlp.corpus.datasets import DataPaths
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.base import ChainTagger

DEV_F1, TEST_F1 = "best_validation_f1-measure-overall", "test_f1-measure-overall"


@dataclass(frozen=True)
class Result:
    config: dict[str, Any]
    metrics: dict[str, Any]
    #: For each epoch, with its validation. Times are the CPU's, so other programs add little.
    epoch_seconds: list[float]
    epoch_f1: list[float]
    minutes: float


class _Epochs(TrainerCallback):
    """AllenNLP builds the instance, so the readings of the run in progress are the class's."""

    seconds: list[float]
    f1: list[float]

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        _Epochs.seconds, _Epochs.f1, self.last = [], [], time.process_time()

    def on_epoch(self, trainer: Any, metrics: dict[str, Any], **kwargs: Any) -> None:
        self.seconds.append(time.process_time() - self.last)
        self.f1.append(metrics["validation_f1-measure-overall"])
        self.last = time.process_time()


def folder(config: str, seed: int, out: Path) -> Path:
    path, _, settings = config.partition("{")
    name = Path(path).stem
    if settings:
        words = "-".join(re.findall(r"[\w.]+", settings))[:80]
        name += f"-{words}-{sha256(settings.encode()).hexdigest()[:6]}"
    return out / name / f"seed-{seed}"


def _params(config: str, seed: int, out: Path, dev_only: bool) -> Params:
    path, brace, settings = config.partition("{")
    source = folder(config, seed, out).with_name("config.jsonnet")
    source.parent.mkdir(parents=True, exist_ok=True)
    imported = json.dumps(str(Path(path.strip()).resolve()))
    source.write_text(f"(import {imported}) {brace}{settings}\n", encoding="utf-8")
    os.environ["ASTRAL_SEED"] = str(seed)
    params = Params.from_file(source)
    if dev_only:
        params["evaluate_on_test"] = False
    return params


def finished(config: str, seed: int, out: Path, dev_only: bool = False) -> Result | None:
    """The result of an earlier run, if it ended and its config is still the same."""
    if not (stored := folder(config, seed, out) / "result.json").exists():
        return None
    result = Result(**json.loads(stored.read_text()))
    # A run that scored test too has all that a dev-only one has.
    configs = (_params(config, seed, out, each) for each in {dev_only, False})
    return result if result.config in (each.as_dict(quiet=True) for each in configs) else None


def run(config: str, seed: int, out: Path, dev_only: bool = False) -> Result:
    """One config, with any `{settings}`, and one seed: trained, unless it is `finished`."""
    if result := finished(config, seed, out, dev_only):
        return result
    params, home = _params(config, seed, out, dev_only), folder(config, seed, out)
    if tuned := finished(config, seed, out, dev_only=True):
        metrics = tuned.metrics | _test_metrics(params, home)
        result = replace(tuned, config=params.as_dict(quiet=True), metrics=metrics)
    else:
        print(f"{config}, seed {seed}", file=sys.stderr)
        result = _train(params, home)
    (home / "result.part").write_text(json.dumps(asdict(result)))
    (home / "result.part").replace(home / "result.json")
    return result


def _register() -> None:
    """All that the `allennlp` command would know: allennlp-models' components, and ours."""
    import_plugins()
    import_module_and_submodules("astral_allennlp")


def _train(params: Params, home: Path) -> Result:
    config = params.duplicate().as_dict(quiet=True)
    _register()
    TrainerCallback.register("astral_benchmark", exist_ok=True)(_Epochs)
    params.params["trainer"].setdefault("callbacks", []).append("astral_benchmark")
    start = time.process_time()
    with redirect_stdout(sys.stderr):
        train_model(params, home, force=True)
    logging.getLogger().handlers.clear()  # they write to this run's log
    metrics = json.loads((home / "metrics.json").read_text())
    minutes = (time.process_time() - start) / 60
    for checkpoint in home.glob("*.th"):  # the archive has the best weights
        checkpoint.unlink()
    return Result(config, metrics, _Epochs.seconds, _Epochs.f1, minutes)


def _test_metrics(params: Params, home: Path) -> dict[str, Any]:
    """Those that the run would have had, if it had scored test as it ended."""
    given = (params.params.get(f"{split}_data_path") for split in ("train", "validation", "test"))
    paths = DataPaths(*given).settled(params.params["dataset_reader"].get("sample"))
    if paths.test is None or not params.params.get("evaluate_on_test"):
        return {}
    archive = open_run(home)
    if isinstance(archive.model, ChainTagger):  # an archive does not keep the names it has seen
        train = archive.dataset_reader.read(paths.train)
        archive.model.f1.learn(instance["metadata"]["sentence"] for instance in train)
    return {f"test_{name}": value for name, value in scores_on(archive, paths.test).items()}


def open_run(home: Path) -> Archive:
    _register()
    return load_archive(home / "model.tar.gz")


def scores_on(archive: Archive, path: str | Path) -> dict[str, Any]:
    """A model's metrics on a corpus, or none if that is empty."""
    loader = DataLoader.from_params(
        archive.config.duplicate()["validation_data_loader"],
        reader=archive.validation_dataset_reader,
        data_path=str(path),
    )
    loader.index_with(archive.model.vocab)
    return evaluate(archive.model, loader) if len(loader) else {}


def score(results: Sequence[Result], metric: str) -> str:
    """The mean and standard deviation over seeds, in percent."""
    values = [100 * result.metrics[metric] for result in results if metric in result.metrics]
    if len(values) < 2:
        return f"{values[0]:.2f}" if values else ""
    return f"{statistics.mean(values):.2f} ± {statistics.stdev(values):.2f}"


def epoch_seconds(results: Sequence[Result]) -> float:
    """The median, since a first epoch may also fill the feature cache."""
    return statistics.median(seconds for result in results for seconds in result.epoch_seconds)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs have it."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def main(
    out: Annotated[Path, typer.Argument(help="The folder for the runs.")],
    configs: Annotated[list[str], typer.Argument(help="Each FILE, or 'FILE{setting: value}'.")],
    seeds: Annotated[int, typer.Option(min=1, help="Use seeds 1 to this.")] = 5,
    dev_only: Annotated[bool, typer.Option("--dev-only", help="Do not score test.")] = False,
    metric: Annotated[list[str] | None, typer.Option(help="Also show this metric.")] = None,
) -> None:
    """Train each config with each seed, and print the mean and spread of its scores."""
    columns = {"dev F1": DEV_F1, "test F1": TEST_F1, **{name: name for name in metric or ()}}
    rows = []
    for config in configs:
        try:
            results = [run(config, seed, out, dev_only) for seed in range(1, seeds + 1)]
        except (AstralError, ConfigurationError, OSError) as error:
            sys.exit(f"error: {error}")
        minutes = statistics.mean(result.minutes for result in results)
        scores = (score(results, name) for name in columns.values())
        rows.append([config, seeds, *scores, f"{epoch_seconds(results):.1f}", f"{minutes:.1f}"])
    print_table(["config", "seeds", *columns, "CPU s an epoch", "CPU minutes a run"], rows)


if __name__ == "__main__":
    typer.run(main)
