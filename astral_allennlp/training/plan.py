"""Decides, before anything is built, which data a run uses, and how its model is judged.

On a few dev entities, the epoch with the best F1 is usually an early and lucky one. The last epoch
does better on new text, so that is kept. A small corpus cannot spare a dev set either, so none is
held out of it, and cross-validation estimates the score.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.common.util import is_distributed
from allennlp.models import Model

from astral_allennlp.archive.location import find_model, shipped_models
from astral_allennlp.archive.manifest import Manifest, read_manifest
from astral_allennlp.corpus.counting import count_types, count_words, sentences_in
from astral_allennlp.corpus.datasets import DataPaths, peek_at_dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.reading import Corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.wiring.reader_defaults import as_component
from astral_allennlp.training.small_data.self_training import SelfTraining

#: With this many entities, F1 has a standard error of about two points.
ENOUGH_ENTITIES = 300
#: The most words of a small corpus. Training on more takes too long to repeat for each fold.
MAX_SMALL_WORDS = 30_000
DEFAULT_FOLDS = 5
DEFAULT_MIN_DOCUMENTS = 5

_NO_ESTIMATE = (
    " There is no cross-validation, since the model that this run learns from may know these "
    f"sentences already. If it was trained on none of them, set folds={DEFAULT_FOLDS}."
)
_PATH_KEYS = ("train_data_path", "validation_data_path", "test_data_path")
#: The keys of a config's `trainer` section that the plan answers to, and not AllenNLP's trainer.
_PLAN_KEYS = ("folds", "keep_last_epoch", "min_documents", "warm_start", "self_training")

_Config = Mapping[str, Any]


@dataclass(frozen=True)
class StartModel:
    """The model whose weights a run begins with."""

    #: The path or the shipped name, as the config gives it.
    name: str
    path: Path
    manifest: Manifest
    #: True for a config's `model.pretrained_file`, to which the run adds the data's types.
    #: False for its `trainer.warm_start`, after which the model has only the data's types.
    keeps_types: bool


@dataclass(frozen=True)
class Plan:
    paths: DataPaths
    start: StartModel | None = None
    self_training: SelfTraining | None = None
    #: The reader's options of these names. None or False leaves the config's own.
    hold_out: str | None = None
    language: str | None = None
    reviewed: bool = False
    keeps_last_epoch: bool = False
    #: Into how many parts cross-validation divides the training data, or 0 for none.
    folds: int = 0
    #: A word that is in fewer documents of the training data is kept out of the archive.
    min_documents: int = DEFAULT_MIN_DOCUMENTS
    #: Tells the user what was decided because the data is small, if anything was.
    notice: str = ""

    def for_allennlp(self, config: _Config) -> dict[str, Any]:
        """A copy of the config from which stock AllenNLP builds the parts that this plan needs."""
        stock = deepcopy(dict(config))
        paths = zip(_PATH_KEYS, astuple(self.paths), strict=True)
        stock |= {key: path for key, path in paths if key in config}
        for key in _PLAN_KEYS:
            stock.get("trainer", {}).pop(key, None)
        for key in "hold_out", "language", "reviewed":
            if value := getattr(self, key):
                stock["dataset_reader"][key] = value
        vocabulary, start = stock.get("vocabulary", {}), self.start
        if start and start.path.is_dir() and vocabulary.get("directory") == start.name:
            vocabulary["directory"] = str(start.path / "vocabulary")  # a run with no archive yet
        return stock


def plan_run(
    config: _Config, is_recovered: bool = False, is_from_first_release: bool = False
) -> Plan:
    """Looks at a config and at the data that it names, and changes neither.

    A stopped run goes on with the data that it began with, whatever release accepted that. One of
    the first release also keeps its split and its labels.
    """
    trainer, reader = config.get("trainer", {}), as_component(config.get("dataset_reader"))
    _check_trainer(trainer)
    paths = DataPaths(*(config.get(key) for key in _PATH_KEYS))  # type: ignore[arg-type]
    section = trainer.get("self_training")
    plan = Plan(
        paths.settled(reader.get("sample")) if isinstance(paths.train, str) else paths,
        start=_start_model(config),
        self_training=SelfTraining.from_params(Params(deepcopy(section))) if section else None,
        keeps_last_epoch=trainer.get("keep_last_epoch", False),
        min_documents=trainer.get("min_documents", DEFAULT_MIN_DOCUMENTS),
    )
    if reader.get("type") != "astral_ner":
        return plan
    plan = replace(plan, hold_out=reader.get("hold_out"), language=reader.get("language"))
    plan = replace(plan, reviewed=is_recovered)
    if is_from_first_release:
        return replace(plan, hold_out="shuffled", start=None)
    if plan.start and plan.start.keeps_types and not plan.language:
        plan = replace(plan, language=plan.start.manifest.tokeniser.language)
    return _fitted_to_the_data(plan, config)


def is_small(corpus: Corpus) -> bool:
    return count_words(corpus.documents) <= MAX_SMALL_WORDS


def read_options(reader: _Config) -> ReadOptions:
    """The options for reading files that the `dataset_reader` section of a config gives."""
    return ReadOptions(**{f.name: reader[f.name] for f in fields(ReadOptions) if f.name in reader})


def _fitted_to_the_data(plan: Plan, config: _Config) -> Plan:
    """A run that sets the reader's `hold_out`, or has another use for dev, keeps its own choice."""
    dev_path = plan.paths.dev
    if not isinstance(dev_path, str):
        return replace(plan, hold_out=plan.hold_out or "none")
    options = replace(read_options(config["dataset_reader"]), language=plan.language)
    if not plan.hold_out and not _relies_on_dev(config) and _is_ordinary(config):
        dev = peek_at_dataset(dev_path, options).documents
        if sum(len(sentence.spans) for sentence in sentences_in(dev)) >= ENOUGH_ENTITIES:
            return plan
        notice = f"With under {ENOUGH_ENTITIES} dev entities to choose on, the last epoch is kept."
        train = peek_at_dataset(plan.paths.train, options, "none")
        if not is_distributed() and is_small(train):
            folds = config.get("trainer", {}).get("folds")
            is_unfair = folds is None and _may_have_seen(train, plan)
            default = 0 if is_unfair else DEFAULT_FOLDS
            plan = replace(plan, folds=default if folds is None else folds)
            is_drawn_from_train = dev != peek_at_dataset(dev_path, options, "none").documents
            if plan.folds or is_drawn_from_train:
                plan = replace(plan, hold_out="none")
            notice += " None of the training data is held out."
            notice += " Cross-validation will estimate the score." * bool(plan.folds)
            notice += _NO_ESTIMATE * is_unfair
        plan = replace(plan, keeps_last_epoch=True, notice=notice)
    if plan.hold_out == "none" and not peek_at_dataset(dev_path, options, "none").documents:
        # Every epoch would score 0 on an empty dev set, and the first would be kept.
        return replace(plan, paths=replace(plan.paths, dev=None))
    return plan


def _may_have_seen(corpus: Corpus, plan: Plan) -> bool:
    """Whether the run learns from a model of the user's own, of some of the corpus's types."""
    manifests = [plan.start.manifest] if plan.start else []
    if plan.self_training and plan.self_training.teacher:
        manifests.append(read_manifest(find_model(plan.self_training.teacher)))
    types = set(count_types(corpus.documents))
    return any(not each.card and types.intersection(each.labels) for each in manifests)


def _start_model(config: _Config) -> StartModel | None:
    continued = config.get("model", {}).get("pretrained_file")
    warm = config.get("trainer", {}).get("warm_start")
    if continued and warm:
        raise AstralError("A run can have a model to start from or a warm_start, not both.")
    if continued:
        path = Path(cached_path(continued))
    elif warm:
        path = shipped_models().get(warm) or find_model(warm)  # a folder of data may be called en
    else:
        return None
    return StartModel(continued or warm, path, read_manifest(path), keeps_types=bool(continued))


def _check_trainer(trainer: _Config) -> None:
    epochs, device, folds = map(trainer.get, ("num_epochs", "cuda_device", "folds"))
    if isinstance(epochs, int) and epochs < 1:
        raise AstralError(f"num_epochs must be at least 1, not {epochs}")
    if isinstance(device, int) and device >= torch.cuda.device_count():
        raise AstralError(f"cuda_device is {device}, but there is no such GPU; -1 is the CPU")
    if folds is not None and (type(folds) is not int or folds < 0 or folds == 1):
        raise AstralError(f"folds must be 0, or a whole number from 2 up, not {folds!r}")
    if type(least := trainer.get("min_documents", 1)) is not int or least < 1:
        raise AstralError(f"min_documents must be a whole number from 1 up, not {least!r}")
    if trainer.get("self_training") and is_distributed():
        raise AstralError("Self-training takes one process. Leave `distributed` out.")


def _relies_on_dev(config: _Config) -> bool:
    """Whether dev does more than choose the epoch, so that the run cannot go without it."""
    trainer = config.get("trainer", {})
    return bool(
        trainer.get("patience")
        or "reduce_on_plateau" in str(trainer.get("learning_rate_scheduler"))
        or "validation" in (config.get("datasets_for_vocab_creation") or ())
        or "validation_dataset_reader" in config
    )


def _is_ordinary(config: _Config) -> bool:
    """Whether the run trains one of our taggers, on data held in memory."""
    name = config.get("model", {}).get("type")
    return (
        name in Model.list_available()
        and issubclass(Model.resolve_class_name(name)[0], ChainTagger)
        and not config.get("data_loader", {}).get("max_instances_in_memory")
    )
