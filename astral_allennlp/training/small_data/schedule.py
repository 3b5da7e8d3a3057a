"""Decides what a run does when its dev set is too small to choose an epoch on.

On a few entities, the epoch with the best dev F1 is usually an early and lucky one. The last epoch
does better on new text, so that is kept. A small corpus cannot spare a dev set either, so none is
held out of it, and cross-validation estimates the score.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from allennlp.models import Model

from astral_allennlp.corpus.datasets import peek_at_dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.text.document import Document

#: With this many entities, F1 has a standard error of about two points.
ENOUGH_ENTITIES = 300
#: The most words of a small corpus. Training on more takes too long to repeat for each fold.
MAX_SMALL_WORDS = 30_000
DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Plan:
    keeps_last_epoch: bool = False
    #: Into how many parts cross-validation divides the training data, or 0 for none.
    folds: int = 0
    holds_nothing_out: bool = False

    @property
    def description(self) -> str:
        text = f"With under {ENOUGH_ENTITIES} dev entities to choose on, the last epoch is kept."
        if self.holds_nothing_out:
            text += " None of the training data is held out."
        return text + " Cross-validation will estimate the score." * bool(self.folds)


def plan_run(config: dict[str, Any], folds: Any, is_distributed: bool) -> Plan:
    """Looks at the data that `config` names, and changes it to hold out none of a small set.

    A run that sets the reader's `hold_out`, or has another use for dev, keeps its own choice.
    """
    if folds is None:
        folds = DEFAULT_FOLDS
    if type(folds) is not int or folds < 0 or folds == 1:
        raise AstralError(f"folds must be 0, or a whole number from 2 up, not {folds!r}")
    reader, dev_path = config["dataset_reader"], config.get("validation_data_path")
    if not isinstance(dev_path, str):
        return Plan()
    options = read_options(reader)
    if reader.get("hold_out") == "none":
        _hold_nothing_out(config)
    if "hold_out" in reader or _relies_on_dev(config) or not _is_ordinary(config):
        return Plan()
    if count_entities(peek_at_dataset(dev_path, options).documents) >= ENOUGH_ENTITIES:
        return Plan()
    train = peek_at_dataset(config["train_data_path"], options, hold_out="none").documents
    if is_distributed or not is_small(train):
        return Plan(keeps_last_epoch=True)
    _hold_nothing_out(config)
    return Plan(keeps_last_epoch=True, folds=folds, holds_nothing_out=True)


def is_small(documents: Sequence[Document]) -> bool:
    return sum(len(s.words) for d in documents for s in d.sentences) <= MAX_SMALL_WORDS


def count_entities(documents: Sequence[Document]) -> int:
    return sum(len(s.spans) for d in documents for s in d.sentences)


def read_options(reader: dict[str, Any]) -> ReadOptions:
    """From the reader's section of a config."""
    return ReadOptions(**{f.name: reader[f.name] for f in fields(ReadOptions) if f.name in reader})


def _hold_nothing_out(config: dict[str, Any]) -> None:
    """An empty dev set is taken away: every epoch would score 0 on it, and the first be kept."""
    reader = config["dataset_reader"]
    reader["hold_out"] = "none"
    dev = peek_at_dataset(config["validation_data_path"], read_options(reader), hold_out="none")
    if not dev.documents:
        config["validation_data_path"] = None


def _relies_on_dev(config: dict[str, Any]) -> bool:
    """Whether dev does more than choose the epoch, so that the run cannot go without it."""
    trainer = config.get("trainer", {})
    return bool(
        trainer.get("patience")
        or "reduce_on_plateau" in str(trainer.get("learning_rate_scheduler"))
        or "validation" in (config.get("datasets_for_vocab_creation") or ())
        or "validation_dataset_reader" in config
    )


def _is_ordinary(config: dict[str, Any]) -> bool:
    """Whether the run trains one of our taggers, on data held in memory."""
    name = config.get("model", {}).get("type")
    return (
        name in Model.list_available()
        and issubclass(Model.resolve_class_name(name)[0], ChainTagger)
        and not config.get("data_loader", {}).get("max_instances_in_memory")
    )
