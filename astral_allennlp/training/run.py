"""A run as the user meets it: its data paths, a line an epoch, then the scores."""

import json
import logging
import time
from dataclasses import astuple
from pathlib import Path
from typing import Any

from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import dump_metrics
from allennlp.training import TrainerCallback
from allennlp.training.util import evaluate
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from torch.cuda import device_count

from astral_allennlp.core.precision import flushing_subnormals
from astral_allennlp.corpus.schemes import GROUPS
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.datasets import DataPaths
from astral_allennlp.plugin.workers import from_every_worker

logger = logging.getLogger(__name__)

_MEASURES = {"precision": "P", "recall": "R", "f1-measure": "F1"}
_SPLITS = {"best_validation_": "dev", "test_": "test"}


@TrainerCallback.register("astral_progress")
class EpochLine(TrainerCallback):
    """Registered as `astral_progress`."""

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        self._last = time.monotonic()

    def on_epoch(
        self, trainer: Any, metrics: dict[str, Any], epoch: int, is_primary: bool = True, **_: Any
    ) -> None:
        seconds, self._last = time.monotonic() - self._last, time.monotonic()
        line = f"epoch {epoch + 1}/{trainer._num_epochs}  loss {metrics['training_loss']:.3f}"
        for prefix, split in (("training_", "train"), ("validation_", "dev")):
            if (f1 := metrics.get(f"{prefix}f1-measure-overall")) is not None:
                line += f"  {split} F1 {100 * f1:.2f}"
        if is_primary:
            logger.info("%s  %.0f s", line, seconds)


@TrainModel.register("astral_run", constructor="from_partial_objects")
class Run(TrainModel):
    """Registered as `astral_run`: the stock run, ending in a table rather than a page of JSON."""

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> "Run":
        keys = ("train_data_path", "validation_data_path", "test_data_path")
        paths = DataPaths(*map(params.params.get, keys))
        if isinstance(paths.train, str):
            sample = params.params.get("dataset_reader", {}).get("sample")
            params.params.update(zip(keys, astuple(paths.settled(sample)), strict=True))
        trainer = params.params.get("trainer", {})
        if isinstance(epochs := trainer.get("num_epochs"), int) and epochs < 1:
            raise AstralError(f"num_epochs must be at least 1, not {epochs}")
        if isinstance(device := trainer.get("cuda_device"), int) and device >= device_count():
            raise AstralError(f"cuda_device is {device}, but there is no such GPU; -1 is the CPU")
        try:
            with flushing_subnormals():  # torch's threads start here, and keep the mode
                return super().from_params(params, *args, **extras)
        except ValueError as error:  # how torch refuses a dropout of 30, or a negative rate
            raise AstralError(f"The config has a value out of range: {error}") from error

    @flushing_subnormals()
    def run(self) -> dict[str, Any]:
        """Test is scored here and not in `finish`, because every worker holds a share of it."""
        metrics, test = super().run(), self.evaluation_data_loader
        if self.evaluate_on_test and test is not None and any(from_every_worker(len(test))):
            scores = evaluate(self.model, test, self.trainer.cuda_device, self.batch_weight_key)
            metrics.update({f"test_{name}": value for name, value in scores.items()})
        return metrics

    def finish(self, metrics: dict[str, Any]) -> None:
        # A run that is recovered after its last epoch has only the best epoch's dev scores.
        last = Path(self.serialization_dir, f"metrics_epoch_{self.trainer._num_epochs - 1}.json")
        if "training_loss" not in metrics and last.exists():
            metrics = json.loads(last.read_bytes()) | metrics
        dump_metrics(str(Path(self.serialization_dir, "metrics.json")), metrics)
        if any(f"{key}recall-overall" in metrics for key in _SPLITS):
            Console(highlight=False).print(score_table(metrics))
        logger.info("Writing the model to %s", Path(self.serialization_dir, "model.tar.gz"))


def score_table(metrics: dict[str, Any]) -> Table:
    splits = {key: name for key, name in _SPLITS.items() if f"{key}recall-overall" in metrics}
    found = {key.partition("recall-")[2] for key in metrics if key.startswith(tuple(splits))} - {""}
    summaries = [row for row in (*GROUPS.values(), "overall", "per-word", "unseen") if row in found]
    table = Table(title=f"Scores at epoch {metrics['best_epoch'] + 1}", box=box.SIMPLE_HEAD)
    table.add_column("")
    for split in splits.values():
        for measure in _MEASURES.values():
            table.add_column(f"{split} {measure}", justify="right")
    for rows in (sorted(found.difference(summaries)), summaries):
        for row in rows:
            values = (metrics.get(f"{key}{name}-{row}") for key in splits for name in _MEASURES)
            cells = ("" if value is None else f"{100 * value:.2f}" for value in values)
            table.add_row(Text(row), *cells, style="bold" if row == "overall" else None)
        table.add_section()
    return table
