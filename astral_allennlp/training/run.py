"""A run as the user meets it: its data, a line for each epoch, then the scores and the manifest."""

import json
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import dump_metrics
from allennlp.data import DataLoader
from allennlp.training.util import evaluate
from more_itertools import flatten, map_reduce

from astral_allennlp.archive.location import ARCHIVE_NAME
from astral_allennlp.archive.manifest import Calibrator, SplitSummary, derive_manifest
from astral_allennlp.core.astral.memory import forget_rare_words
from astral_allennlp.corpus.datasets import parsing_each_file_once
from astral_allennlp.encoders.precision import flushing_subnormals
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write
from astral_allennlp.messages import log
from astral_allennlp.plugin.data.reader import NerReader, store_tokeniser
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.metric import SpanScores
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.tagging.calibration import fit_calibrator
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.tokeniser import Tokeniser
from astral_allennlp.training import run_folder
from astral_allennlp.training.english_only import is_english_only
from astral_allennlp.training.plan import ENOUGH_ENTITIES, Plan, plan_run
from astral_allennlp.training.rare_words import hide_rare_words
from astral_allennlp.training.run_manifest import summarise, write_manifest
from astral_allennlp.training.score_table import score_table, scores_of
from astral_allennlp.training.small_data.cross_validation import Example, cross_validate
from astral_allennlp.training.small_data.learner import Learner, copy_model
from astral_allennlp.training.small_data.old_types import declare_found_types, keep_old_types


@TrainModel.register("astral_run", constructor="from_partial_objects")
class Run(TrainModel):
    """Registered as `astral_run`: the stock run, which ends with a table of scores and a manifest.

    If the model has a `pretrained_file`, the run also keeps that model's types and language.
    The config's `trainer` section may have five more keys, which go into the run's `Plan`:

    - `folds`: into how many parts cross-validation divides a small corpus. 0 skips it.
    - `keep_last_epoch`: if true, dev does not choose the epoch, however large it is.
    - `min_documents`: a word that is in fewer documents is kept out of the archive.
    - `warm_start`: a model whose weights the network begins with, without keeping its types.
    - `self_training`: unlabelled text to learn from. See `SelfTraining`.
    """

    plan: Plan
    #: None if the tagger or the reader is not ours.
    learner: Optional[Learner] = None
    #: By split. None if the data came through another reader than ours.
    _data: Optional[dict[str, SplitSummary]] = None
    _english_only = False
    #: By split, of which `cross_validation` is one.
    _scores: dict[str, SpanScores]
    _calibrator: Optional[Calibrator] = None

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> "Run":
        folder = Path(extras["serialization_dir"])
        run_folder.stamp_version(folder)
        # torch's threads start here, and keep the mode of flushing.
        with parsing_each_file_once(), flushing_subnormals():
            plan = plan_run(
                params.params,
                run_folder.has_checkpoint(folder),
                run_folder.is_from_first_release(folder),
            )
            config = Params(plan.for_allennlp(params.params))
            try:
                run = super().from_params(config.duplicate(), *args, **extras)
            except ValueError as error:  # how torch refuses a dropout of 30, or a negative rate
                raise AstralError(f"The config has a value out of range: {error}") from error
        run.plan, run._scores = plan, {}
        if isinstance(run.model, ChainTagger) and run._reader:
            if run.model.depth != run._reader.depth:
                raise AstralError(
                    f"The model's depth is {run.model.depth}, and the reader's "
                    f"{run._reader.depth}. The setting `depth` of nested.jsonnet sets both."
                )
            run.learner = Learner(run._reader, plan, config, torch.initial_seed())
        elif plan.self_training or (plan.start and not plan.start.keeps_types):
            raise AstralError(
                "warm_start and self-training need one of our taggers, and our reader."
            )
        return run

    @flushing_subnormals()
    def run(self) -> dict[str, Any]:
        """Test is scored here and not in `finish`, because every worker holds a share of it."""
        if self._reader:
            self._describe_data()
        examples = self.prepare_data()
        untrained = copy_model(self.model) if self.plan.folds else None
        if self.plan.notice:
            log.info(self.plan.notice)
        if self.plan.keeps_last_epoch:
            self.trainer.keep_last_epoch()
        if self.learner:
            instances = [each.instance for each in examples["train"]]
            self.trainer.keep_average(self.learner.prepare(self.model, instances))
        metrics = super().run()
        # Only an epoch that an earlier release trained still has its rare words.
        if forget_rare_words(self.model) and self.trainer._primary:
            with atomic_write(Path(self.serialization_dir, "best.th")) as temporary:
                torch.save(self.model.state_dict(), temporary)
        if self.learner:
            metrics |= self._calibrate(self.learner, untrained, examples)
        # Dev is scored again, as the best epoch may date from before the run was recovered.
        self._evaluate("dev")
        if self.evaluate_on_test:
            metrics |= _prefixed(self._evaluate("test"), "test_")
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
            write_manifest(
                folder,
                self.model,
                self.plan,
                self._data,
                self._english_only,
                self._scores,
                self._calibrator,
            )
        if self._scores:
            title = f"\nScores at epoch {metrics['best_epoch'] + 1}, with 95% intervals"
            print(title, *map(score_table, self._scores, self._scores.values()), sep="\n\n")
        log.info("Writing the model to %s", folder / ARCHIVE_NAME)

    def prepare_data(self) -> dict[str, list[Example]]:
        """Readies the data and the model for training, and gives the examples of each split."""
        if self._reader and self.plan.min_documents > 1:
            folder = Path(self.serialization_dir) if self.trainer._primary else None
            text = self._loaders["train"].iter_instances()
            hide_rare_words(self.model, self._reader, text, self.plan, folder)
        if not self.learner:
            return {}
        reader, loaders = self.learner.reader, self._loaders
        start, self_training = self.plan.start, self.plan.self_training
        is_streamed = getattr(loaders["train"], "max_instances_in_memory", None)
        only_dev = is_streamed and not (start or self_training)
        instances = {
            split: [] if only_dev and split != "dev" else list(loader.iter_instances())
            for split, loader in loaders.items()
        }
        if start and start.keeps_types:
            declare_found_types(list(flatten(instances.values())), reader, self.model)
        examples = {split: list(map(Example.of, each)) for split, each in instances.items()}
        if start and start.keeps_types:
            keep_old_types(self.model, reader, loaders["train"], start.manifest)
        else:
            _check_something_is_outside([each.gold for each in examples["train"]])
        if self_training:
            tokeniser = Tokeniser.from_json(instances["train"][0]["metadata"]["tokeniser"])
            self_training.read(reader, tokeniser, list(flatten(map(_documents, examples.values()))))
        return examples

    def _describe_data(self) -> None:
        folder, loaders = Path(self.serialization_dir), self._loaders
        summaries = {split: summarise(each.iter_instances()) for split, each in loaders.items()}
        self._data = {split: summary for split, summary in summaries.items() if summary.sentences}
        if self.trainer._primary:
            if self.plan.start and self.plan.start.keeps_types:
                store_tokeniser(next(loaders["train"].iter_instances()), folder / "vocabulary")
            self._english_only = is_english_only(
                (each["metadata"]["sentence"].words for each in loaders["train"].iter_instances()),
                derive_manifest(folder).encoders,
                self.plan.start.manifest if self.plan.start else None,
            )
            # Written now as well, for the archive that a stopped run leaves.
            write_manifest(folder, self.model, self.plan, self._data, self._english_only)

    def _calibrate(
        self, learner: Learner, untrained: Optional[ChainTagger], examples: dict[str, list[Example]]
    ) -> dict[str, Any]:
        """Fits the calibrator on held-out predictions, and gives cross-validation's metrics."""
        dev, metrics = examples.get("dev", []), {}
        gold = [each.gold for each in dev]
        found = learner.predict(self.model, [each.instance for each in dev])
        wanted = ENOUGH_ENTITIES - sum(len(sentence.all_spans) for sentence in gold)
        if untrained and (
            estimate := cross_validate(learner, untrained, examples["train"], wanted)
        ):
            gold, found = gold + estimate.gold, found + estimate.found
            self._scores["cross_validation"] = estimate.scores
            own = {**estimate.scores.to_metrics(), "loss": estimate.loss}
            metrics = _prefixed(own, "cross_validation_")
            if not dev:  # programs that read metrics.json look for a score under dev's keys
                metrics |= _prefixed(own, "best_validation_") | _prefixed(own, "validation_")
                metrics["validation_is_cross_validation"] = True
        self._calibrator = fit_calibrator(
            flatten(from_every_worker(gold)), flatten(from_every_worker(found))
        )
        return metrics

    def _evaluate(self, split: str) -> dict[str, Any]:
        """Keeps the trained model's scores on a split, if it has data, and gives its metrics."""
        if split not in (self._data or self._loaders):
            return {}
        device, loader = self.trainer.cuda_device, self._loaders[split]
        metrics = evaluate(self.model, loader, device, self.batch_weight_key)
        if scores := scores_of(self.model, metrics):
            self._scores[split] = scores
        return metrics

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


def _check_something_is_outside(sentences: list[Sentence]) -> None:
    unknown = sum(len(sentence.unknown) for sentence in sentences)
    inside = sum(span.end - span.start for sentence in sentences for span in sentence.spans)
    outside = sum(len(sentence.words) for sentence in sentences) - unknown - inside
    if sum(from_every_worker(unknown)) and not sum(from_every_worker(outside)):
        raise AstralError(
            "Every word of the training data is in an entity or is unknown, so a model would take "
            "everything for an entity. Label some sentences whole, or tag some words O."
        )


def _prefixed(metrics: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {prefix + name: value for name, value in metrics.items()}


def _documents(examples: list[Example]) -> list[Document]:
    sentences = map_reduce(examples, lambda each: each.document, lambda each: each.gold)
    return list(map(Document.from_sentences, sentences.values()))
