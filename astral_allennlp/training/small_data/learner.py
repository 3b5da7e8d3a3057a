"""How a run's model learns from labelled sentences, in a form that can be repeated on any of them.

Cross-validation, self-training and learning curves all train throwaway copies of the model. The
copies share the frozen encoder and its cached features, so each costs only its training steps.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import numpy
import torch
from allennlp.common import Params
from allennlp.data import DataLoader, Instance
from allennlp.training import Trainer
from allennlp.training.moving_average import MovingAverage

from astral_allennlp.plugin.backend import AllenNlpBackend
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.embedders.documents import DocumentEmbedder
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.text.document import Span
from astral_allennlp.training.random_state import keeping_random_state
from astral_allennlp.training.small_data.self_training import SelfTraining, WeightAverage
from astral_allennlp.training.small_data.warm_start import WarmStart


@dataclass(frozen=True)
class Learner:
    reader: NerReader
    #: The `data_loader` and `trainer` sections of the run's config.
    loader_config: Mapping[str, Any]
    trainer_config: Mapping[str, Any]
    seed: int
    warm_start: WarmStart | None = None
    self_training: SelfTraining | None = None

    def prepare(self, model: ChainTagger, instances: Sequence[Instance]) -> MovingAverage | None:
        """All that comes before the training proper on `instances`.

        If the result is not None, it is the average of the weights that the trainer should keep.
        """
        if self.warm_start:
            self.warm_start.apply(model, instances)
        if not self.self_training:
            return None
        teaches_itself = not self.self_training.teacher
        if teaches_itself:
            self._train(model, instances, "first model")
        model.extra_text = [*model.extra_text, self.self_training.guess(model, self.reader)]
        return WeightAverage(model) if teaches_itself else None

    def fit(self, untrained: ChainTagger, instances: Sequence[Instance], name: str) -> ChainTagger:
        """A trained copy of the model. With the run's seed, `name` decides the random draws."""
        model = copy_model(untrained)
        self._train(model, instances, name, average=self.prepare(model, instances))
        return model

    def predict(self, model: ChainTagger, instances: Sequence[Instance]) -> list[tuple[Span, ...]]:
        """The entities that the model finds in each sentence, with their uncalibrated scores."""
        backend = AllenNlpBackend(model.eval(), self.reader)
        return [prediction.spans for prediction in backend.predict_instances(instances)]

    def _train(
        self,
        model: ChainTagger,
        instances: Sequence[Instance],
        name: str,
        average: MovingAverage | None = None,
    ) -> None:
        """The run's own schedule, with no validation, checkpoints or callbacks."""
        loader = {**self.loader_config, "quiet": True}
        trainer: dict[str, Any] = {
            **self.trainer_config,
            "callbacks": [],
            "checkpointer": None,
            "patience": None,
        }
        with self._seeded(name), TemporaryDirectory(prefix="astral-") as folder:
            batches = DataLoader.from_params(
                Params(deepcopy(loader)),
                reader=_GivenInstances(instances, self.reader),
                data_path="",
            )
            batches.index_with(model.vocab)
            built = Trainer.from_params(
                Params(deepcopy(trainer)),
                model=model,
                data_loader=batches,
                serialization_dir=folder,
            )
            built.keep_average(average)
            built.train()

    @contextmanager
    def _seeded(self, name: str) -> Iterator[None]:
        """Draws that depend on nothing before them, so that a recovered run repeats them."""
        seed = random.Random(f"{self.seed} {name}").getrandbits(32)
        with keeping_random_state():
            for set_seed in (random.seed, numpy.random.seed, torch.manual_seed):
                set_seed(seed)
            yield


def copy_model(model: ChainTagger) -> ChainTagger:
    """A copy of all that training changes."""
    encoders = [each.encoder for each in model.modules() if isinstance(each, DocumentEmbedder)]
    shared = [model.vocab, *model.extra_text, *encoders]
    return deepcopy(model, {id(each): each for each in shared})


class _GivenInstances(NerReader):
    """Lets the run's own kind of data loader batch instances that have already been read."""

    def __init__(self, instances: Sequence[Instance], reader: NerReader) -> None:
        super().__init__(reader.token_indexers, reader.scheme, depth=reader.depth)
        self._instances = instances

    def read(self, file_path: Any) -> Iterator[Instance]:
        return iter(self._instances)
