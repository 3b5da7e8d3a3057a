"""A run as the user meets it: its data, a line for each epoch, then the scores and the manifest."""

import json
import logging
import time
from dataclasses import astuple
from pathlib import Path
from typing import Any, Optional

from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.common.util import dump_metrics
from allennlp.data import DataLoader
from allennlp.training import TrainerCallback
from allennlp.training.util import evaluate
from rich.console import Console
from torch.cuda import device_count

from astral_allennlp.archive.location import ARCHIVE_NAME
from astral_allennlp.archive.manifest import Manifest, SplitSummary, read_manifest
from astral_allennlp.core.precision import flushing_subnormals
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.datasets import DataPaths
from astral_allennlp.plugin.models.base import ChainTagger
from astral_allennlp.plugin.reader import NerReader, store_tokeniser
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.training import run_folder
from astral_allennlp.training.old_types import keep_old_types
from astral_allennlp.training.run_manifest import summarise, write_manifest
from astral_allennlp.training.score_table import score_table

logger = logging.getLogger(__name__)


@TrainerCallback.register("astral_progress")
class EpochLine(TrainerCallback):
    """Registered as `astral_progress`: logs each epoch's loss, F1 and time on one line."""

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
    """Registered as `astral_run`: the stock run, which ends with a table of scores and a manifest.

    If the model starts from an earlier one, the run also keeps that one's types and language.
    """

    #: The manifest of the model that the run starts from.
    _start: Optional[Manifest] = None
    #: By split. None if the data came through another reader than ours.
    _data: Optional[dict[str, SplitSummary]] = None

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> "Run":
        config, folder = params.params, Path(extras["serialization_dir"])
        _check_trainer(config.get("trainer", {}))
        _resolve_data_paths(config)
        run_folder.stamp_version(folder)
        start = _open_start(config)
        reader = config.get("dataset_reader", {})
        if reader.get("type") == "astral_ner":
            if run_folder.is_from_first_release(folder):
                reader["hold_out"], start = "shuffled", None
            if start and not reader.get("language"):
                reader["language"] = start.tokeniser.language
        try:
            with flushing_subnormals():  # torch's threads start here, and keep the mode
                run = super().from_params(params, *args, **extras)
        except ValueError as error:  # how torch refuses a dropout of 30, or a negative rate
            raise AstralError(f"The config has a value out of range: {error}") from error
        run._start = start
        return run

    @flushing_subnormals()
    def run(self) -> dict[str, Any]:
        """Test is scored here and not in `finish`, because every worker holds a share of it."""
        if isinstance(reader := getattr(self._loaders.get("train"), "reader", None), NerReader):
            self._prepare_data(reader)
        metrics, test = super().run(), self.evaluation_data_loader
        if self.evaluate_on_test and test is not None and any(from_every_worker(len(test))):
            scores = evaluate(self.model, test, self.trainer.cuda_device, self.batch_weight_key)
            metrics.update({f"test_{name}": value for name, value in scores.items()})
        return metrics

    def finish(self, metrics: dict[str, Any]) -> None:
        folder = Path(self.serialization_dir)
        # A run that is recovered after its last epoch has only the best epoch's dev scores.
        last = folder / f"metrics_epoch_{self.trainer._num_epochs - 1}.json"
        if "training_loss" not in metrics and last.exists():
            metrics = json.loads(last.read_bytes()) | metrics
        dump_metrics(str(folder / "metrics.json"), metrics)
        if self._data is not None:
            write_manifest(folder, self.model, self._data, metrics)
        if table := score_table(metrics):
            Console(highlight=False).print(table)
        logger.info("Writing the model to %s", folder / ARCHIVE_NAME)

    @property
    def _loaders(self) -> dict[str, DataLoader]:
        loaders = {
            "train": getattr(self.trainer, "data_loader", None),
            "dev": getattr(self.trainer, "_validation_data_loader", None),
            "test": self.evaluation_data_loader,
        }
        return {split: loader for split, loader in loaders.items() if loader is not None}

    def _prepare_data(self, reader: NerReader) -> None:
        folder, loaders = Path(self.serialization_dir), self._loaders
        summaries = {split: summarise(each.iter_instances()) for split, each in loaders.items()}
        self._data = {split: summary for split, summary in summaries.items() if summary.sentences}
        if self._start and isinstance(self.model, ChainTagger):
            keep_old_types(self.model, reader, loaders, self._start)
        if self.trainer._primary:
            if self._start:
                store_tokeniser(next(loaders["train"].iter_instances()), folder / "vocabulary")
            # Written now as well, for the archive that a stopped run leaves.
            write_manifest(folder, self.model, self._data, metrics={})


def _check_trainer(trainer: dict[str, Any]) -> None:
    if isinstance(epochs := trainer.get("num_epochs"), int) and epochs < 1:
        raise AstralError(f"num_epochs must be at least 1, not {epochs}")
    if isinstance(device := trainer.get("cuda_device"), int) and device >= device_count():
        raise AstralError(f"cuda_device is {device}, but there is no such GPU; -1 is the CPU")


def _resolve_data_paths(config: dict[str, Any]) -> None:
    keys = ("train_data_path", "validation_data_path", "test_data_path")
    if isinstance(train := config.get(keys[0]), str):
        paths = DataPaths(train, *map(config.get, keys[1:]))
        sample = config.get("dataset_reader", {}).get("sample")
        config.update(zip(keys, astuple(paths.settled(sample)), strict=True))


def _open_start(config: dict[str, Any]) -> Optional[Manifest]:
    """The manifest of the model that the config starts from, if it names one."""
    if not (start := config.get("model", {}).get("pretrained_file")):
        return None
    path = Path(cached_path(start))
    if path.is_dir() and config.get("vocabulary", {}).get("directory") == start:
        config["vocabulary"]["directory"] = str(path / "vocabulary")  # a run with no archive yet
    return read_manifest(path)
