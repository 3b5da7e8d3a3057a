"""A run as the user meets it: its data, a line for each epoch, then the scores and the manifest."""

import json
from copy import deepcopy
from dataclasses import astuple
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.common.util import dump_metrics, is_distributed
from allennlp.data import DataLoader
from allennlp.training.util import evaluate
from more_itertools import flatten, map_reduce
from rich.console import Console

from astral_allennlp.archive.location import ARCHIVE_NAME, find_model
from astral_allennlp.archive.manifest import Calibrator, Manifest, SplitSummary, read_manifest
from astral_allennlp.corpus.datasets import DataPaths
from astral_allennlp.encoders.precision import flushing_subnormals
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log
from astral_allennlp.plugin.data.reader import NerReader, store_tokeniser
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.tagging.calibration import fit_calibrator
from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser
from astral_allennlp.training import run_folder
from astral_allennlp.training.epoch_line import EpochLine
from astral_allennlp.training.run_manifest import (
    CROSS_VALIDATION_PREFIX,
    DEV_IS_ESTIMATED,
    DEV_PREFIX,
    TEST_PREFIX,
    summarise,
    write_manifest,
)
from astral_allennlp.training.score_table import score_tables
from astral_allennlp.training.small_data import schedule as small_data
from astral_allennlp.training.small_data.cross_validation import Example, cross_validate
from astral_allennlp.training.small_data.learner import Learner, copy_model
from astral_allennlp.training.small_data.old_types import declare_found_types, keep_old_types
from astral_allennlp.training.small_data.self_training import SelfTraining
from astral_allennlp.training.small_data.warm_start import WarmStart

__all__ = ["EpochLine", "Run"]


@TrainModel.register("astral_run", constructor="from_partial_objects")
class Run(TrainModel):
    """Registered as `astral_run`: the stock run, which ends with a table of scores and a manifest.

    If the model starts from an earlier one, the run also keeps that one's types and language.
    It takes four optional keys out of the `trainer` section:

    - `folds`: how a small corpus is cross-validated. See `small_data.py`.
    - `keep_last_epoch`: if true, dev does not choose the epoch, however large it is.
    - `warm_start`: a model whose weights the network begins with. See `warm_start.py`.
    - `self_training`: unlabelled text to learn from. See `SelfTraining`.
    """

    #: None if the tagger or the reader is not ours.
    learner: Optional[Learner] = None
    _plan = small_data.Plan()
    #: The manifest of the model that the run starts from.
    _start: Optional[Manifest] = None
    #: By split. None if the data came through another reader than ours.
    _data: Optional[dict[str, SplitSummary]] = None
    _calibrator: Optional[Calibrator] = None

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> "Run":
        config, folder = params.params, Path(extras["serialization_dir"])
        trainer = config.get("trainer", {})
        folds, warm_start = trainer.pop("folds", None), trainer.pop("warm_start", None)
        keeps_last_epoch = trainer.pop("keep_last_epoch", False)
        section = trainer.pop("self_training", None)
        self_training = SelfTraining.from_params(Params(section)) if section else None
        _check_trainer(trainer)
        _resolve_data_paths(config)
        run_folder.stamp_version(folder)
        start, plan = _open_start(config), small_data.Plan()
        if start and warm_start:
            raise AstralError("A run can have a model to start from or a warm_start, not both.")
        if self_training and is_distributed():
            raise AstralError("Self-training takes one process. Leave `distributed` out.")
        reader = config.get("dataset_reader", {})
        if reader.get("type") == "astral_ner":
            if run_folder.is_from_first_release(folder):
                reader["hold_out"], start = "shuffled", None
            if start and not reader.get("language"):
                reader["language"] = start.tokeniser.language
            plan = small_data.plan_run(config, folds, is_distributed())
        schedule = deepcopy(config.get("data_loader")), deepcopy(trainer)
        try:
            with flushing_subnormals():  # torch's threads start here, and keep the mode
                run = super().from_params(params, *args, **extras)
        except ValueError as error:  # how torch refuses a dropout of 30, or a negative rate
            raise AstralError(f"The config has a value out of range: {error}") from error
        run._start, run._plan = start, plan
        if keeps_last_epoch:
            run.trainer.keep_last_epoch()
        if isinstance(run.model, ChainTagger) and run._reader:
            if run.model.depth != run._reader.depth:
                raise AstralError(
                    f"The model's depth is {run.model.depth}, and the reader's "
                    f"{run._reader.depth}. The setting `depth` of nested.jsonnet sets both."
                )
            weights = WarmStart.open(warm_start) if warm_start else None
            seed = torch.initial_seed()
            run.learner = Learner(run._reader, *schedule, seed, weights, self_training)
        elif warm_start or self_training:
            raise AstralError(
                "warm_start and self-training need one of our taggers, and our reader."
            )
        return run

    @flushing_subnormals()
    def run(self) -> dict[str, Any]:
        """Test is scored here and not in `finish`, because every worker holds a share of it."""
        if self._reader:
            self._describe_data()
        examples, plan = self.prepare_data(), self._plan
        untrained = copy_model(self.model) if plan.folds else None
        if plan.keeps_last_epoch:
            log.info(plan.description)
            self.trainer.keep_last_epoch()
        if self.learner:
            instances = [each.instance for each in examples["train"]]
            self.trainer.keep_average(self.learner.prepare(self.model, instances))
        metrics, test = super().run(), self.evaluation_data_loader
        if self.learner:
            metrics.update(self._judge(self.learner, untrained, examples))
        if self.evaluate_on_test and test is not None and any(from_every_worker(len(test))):
            scores = evaluate(self.model, test, self.trainer.cuda_device, self.batch_weight_key)
            metrics.update(_prefixed(scores, TEST_PREFIX))
        return metrics

    def finish(self, metrics: dict[str, Any]) -> None:
        folder = Path(self.serialization_dir)
        # A run that is recovered after its last epoch has only the best epoch's dev scores.
        last = folder / f"metrics_epoch_{self.trainer._num_epochs - 1}.json"
        if "training_loss" not in metrics and last.exists():
            given = {key: value for key, value in metrics.items() if value is not None}
            metrics = json.loads(last.read_bytes()) | given
        dump_metrics(str(folder / "metrics.json"), metrics)
        if self._data is not None:
            write_manifest(folder, self.model, self._data, metrics, self._calibrator, self._earlier)
        if tables := list(score_tables(metrics)):
            title = f"\nScores at epoch {metrics['best_epoch'] + 1}, with 95% intervals"
            Console(highlight=False).print(title, *tables)
        log.info("Writing the model to %s", folder / ARCHIVE_NAME)

    def prepare_data(self) -> dict[str, list[Example]]:
        """Readies the data for the `learner`, and gives the examples of each split."""
        if not self.learner:
            return {}
        reader, loaders = self.learner.reader, self._loaders
        needs_labels = self._start or self.learner.warm_start or self.learner.self_training
        is_streamed = (
            getattr(loaders["train"], "max_instances_in_memory", None) and not needs_labels
        )
        instances = {
            split: [] if is_streamed and split != "dev" else list(loader.iter_instances())
            for split, loader in loaders.items()
        }
        if self._start:
            declare_found_types(list(flatten(instances.values())), reader, self.model)
        examples = {split: list(map(Example.of, each)) for split, each in instances.items()}
        if self._start:
            keep_old_types(self.model, reader, loaders["train"], self._start)
        if self._plan.folds and self._may_have_seen_the_data(self.learner, examples["train"]):
            log.warning(
                "if the model that this run starts from, or its teacher, was trained on "
                "some of these sentences, cross-validation's estimate and the entities' scores are "
                "too high. After a round of labelling, train afresh on all the labels."
            )
        if self_training := self.learner.self_training:
            tokeniser = Tokeniser.from_json(instances["train"][0]["metadata"]["tokeniser"])
            self_training.read(reader, tokeniser, list(flatten(map(_documents, examples.values()))))
        return examples

    def _may_have_seen_the_data(self, learner: Learner, examples: list[Example]) -> bool:
        """Whether the run learns from a model of the user's own, of some of the same types."""
        earlier = [self._earlier]
        if learner.self_training and learner.self_training.teacher:
            earlier.append(read_manifest(find_model(learner.self_training.teacher)))
        types = {span.label for each in examples for span in each.gold.all_spans}
        return any(each and not each.card and types.intersection(each.labels) for each in earlier)

    def _describe_data(self) -> None:
        folder, loaders = Path(self.serialization_dir), self._loaders
        summaries = {split: summarise(each.iter_instances()) for split, each in loaders.items()}
        self._data = {split: summary for split, summary in summaries.items() if summary.sentences}
        if self.trainer._primary:
            if self._start:
                store_tokeniser(next(loaders["train"].iter_instances()), folder / "vocabulary")
            # Written now as well, for the archive that a stopped run leaves.
            write_manifest(folder, self.model, self._data, metrics={}, earlier=self._earlier)

    def _judge(
        self, learner: Learner, untrained: Optional[ChainTagger], examples: dict[str, list[Example]]
    ) -> dict[str, Any]:
        """Fits the calibrator on held-out predictions, and gives cross-validation's metrics."""
        dev, metrics = examples.get("dev", []), {}
        gold = [each.gold for each in dev]
        found = learner.predict(self.model, [each.instance for each in dev])
        wanted = small_data.ENOUGH_ENTITIES - sum(len(sentence.all_spans) for sentence in gold)
        folds = self._plan.folds
        if untrained and (
            estimate := cross_validate(learner, untrained, examples["train"], folds, wanted)
        ):
            gold, found = gold + estimate.gold, found + estimate.found
            metrics = _prefixed(estimate.metrics, CROSS_VALIDATION_PREFIX)
            if not dev:  # programs that read metrics.json look for a score under dev's keys
                metrics |= _prefixed(estimate.metrics, DEV_PREFIX) | {DEV_IS_ESTIMATED: True}
                metrics |= _prefixed(estimate.metrics, "validation_")
        self._calibrator = fit_calibrator(
            flatten(from_every_worker(gold)), flatten(from_every_worker(found))
        )
        return metrics

    @property
    def _earlier(self) -> Optional[Manifest]:
        """The manifest of the model whose weights the run begins with, by either kind of start."""
        warm_start = self.learner.warm_start if self.learner else None
        return warm_start.manifest if warm_start else self._start

    @property
    def _loaders(self) -> dict[str, DataLoader]:
        loaders = {
            "train": getattr(self.trainer, "data_loader", None),
            "dev": getattr(self.trainer, "_validation_data_loader", None),
            "test": self.evaluation_data_loader,
        }
        return {split: loader for split, loader in loaders.items() if loader is not None}

    @property
    def _reader(self) -> Optional[NerReader]:
        reader = getattr(self._loaders.get("train"), "reader", None)
        return reader if isinstance(reader, NerReader) else None


def _prefixed(metrics: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {prefix + name: value for name, value in metrics.items()}


def _documents(examples: list[Example]) -> list[Document]:
    sentences = map_reduce(examples, lambda each: each.document, lambda each: each.gold)
    return list(map(Document.from_sentences, sentences.values()))


def _check_trainer(trainer: dict[str, Any]) -> None:
    if isinstance(epochs := trainer.get("num_epochs"), int) and epochs < 1:
        raise AstralError(f"num_epochs must be at least 1, not {epochs}")
    if (
        isinstance(device := trainer.get("cuda_device"), int)
        and device >= torch.cuda.device_count()
    ):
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
