"""Trains on growing shares of a corpus, to see what each doubling of the labels has gained."""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment
from more_itertools import flatten

from astral_allennlp.analysis.learning_curve import Trial, Trials
from astral_allennlp.analysis.scoring.counts import Counts, judgeable
from astral_allennlp.archive.location import find_model
from astral_allennlp.corpus.datasets import parsing_each_file_once
from astral_allennlp.encoders.precision import flushing_subnormals
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath
from astral_allennlp.messages import progress
from astral_allennlp.text.document import Span
from astral_allennlp.training.inputs import Data, TrainingData
from astral_allennlp.training.launch import allennlp_in_process, choose_config
from astral_allennlp.training.plan import DEFAULT_FOLDS, ENOUGH_ENTITIES
from astral_allennlp.training.run import Run
from astral_allennlp.training.small_data.cross_validation import (
    Example,
    hold_out_in_turn,
    independent_groups,
)

#: The shares of the training data that a model is trained on.
SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
#: The fewest models at each share. Each draws its own sentences and its own seed.
_REPEATS = 3
MIN_SENTENCES = 20

_Split = tuple[list[Example], list[Example]]


def run_trials(
    data: Data, config: AnyPath | None, start: AnyPath | None, settings: Mapping[str, Any]
) -> Trials:
    """Every model has the config that `astral train` would use for the whole of the data."""
    with (
        TemporaryDirectory(prefix="astral-") as folder,
        allennlp_in_process(),
        flushing_subnormals(),
        parsing_each_file_once(),
    ):
        inputs = TrainingData.gather(data, None, None, Path(folder))
        _, evaluated = choose_config(config, inputs, find_model(start) if start else None, settings)
        params = Params({**evaluated, "test_data_path": None})
        prepare_environment(params)
        params.pop("include_in_archive", None)  # as `allennlp train` does, before it builds a run
        run = TrainModel.from_params(params, serialization_dir=folder, local_rank=0)
        if not isinstance(run, Run) or not (learner := run.learner):
            raise AstralError("A learning curve needs a config with one of our taggers.")
        splits = list(_splits(run.prepare_data(), learner.seed))
        repeats: list[list[Trial]] = [[] for _ in splits]
        with progress("training", "models", total=len(splits) * len(SHARES)) as bar:
            for number, (training, held_out) in enumerate(splits):
                for share, part in zip(
                    SHARES, _shares(training, f"{learner.seed} {number}"), strict=True
                ):
                    instances = [each.instance for each in part]
                    model = learner.fit(run.model, instances, f"curve {number} {share}")
                    found = learner.predict(model, [each.instance for each in held_out])
                    repeats[number].append(_trial(part, held_out, found))
                    bar.update()
        return Trials(repeats, share_their_text=splits[0][1] is splits[1][1])


def _splits(examples: Mapping[str, list[Example]], seed: int) -> Iterator[_Split]:
    """What each repeat trains on and is scored on: dev if it is large enough, or else a fold."""
    train, dev = examples["train"], examples.get("dev", [])
    if len({each.gold.words for each in train}) < MIN_SENTENCES:
        raise AstralError(
            f"A learning curve needs at least {MIN_SENTENCES} different sentences to train on. "
            "With fewer, more labelling is surely worth it."
        )
    if _count_entities(dev) >= ENOUGH_ENTITIES:
        yield from [(train, dev)] * _REPEATS
        return
    entities = 0
    for number, split in enumerate(hold_out_in_turn(train, DEFAULT_FOLDS, seed), 1):
        yield split
        entities += _count_entities(split[1])
        if number >= _REPEATS and entities >= ENOUGH_ENTITIES:
            return


def _shares(examples: Sequence[Example], seed: str) -> Iterator[list[Example]]:
    """Each share holds the one before it, and grows a document at a time, as labelling does."""
    groups = independent_groups(examples)
    random.Random(seed).shuffle(groups)
    shuffled = list(flatten(groups))
    return (shuffled[: max(1, round(share * len(shuffled)))] for share in SHARES)


def _trial(
    training: Sequence[Example], held_out: Sequence[Example], found: Sequence[Sequence[Span]]
) -> Trial:
    counts: list[tuple[int, dict[str, Counts]]] = []
    for example, spans in zip(held_out, found, strict=True):
        both = judgeable(example.gold.all_spans, example.gold), judgeable(spans, example.gold)
        by_type = {
            label: Counts.of(*([span for span in each if span.label == label] for each in both))
            for label in {span.label for span in flatten(both)}
        }
        counts.append((example.document, by_type))
    return Trial(len(training), counts)


def _count_entities(examples: Sequence[Example]) -> int:
    return sum(len(each.gold.all_spans) for each in examples)
