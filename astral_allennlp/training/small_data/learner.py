"""How a run's model learns from labelled sentences, in a form that can be repeated on any of them.

Cross-validation, self-training and learning curves all train throwaway copies of the model. The
copies share the frozen encoder and its cached features, so each costs only its training steps.
"""

import random
from collections.abc import Iterator, Sequence
from copy import deepcopy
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
from astral_allennlp.training.plan import Plan
from astral_allennlp.training.random_state import keeping_random_state
from astral_allennlp.training.small_data.self_training import WeightAverage
from astral_allennlp.training.small_data.warm_start import WarmStart


class Learner:
    """Trains models as the run's plan and its config's `data_loader` and `trainer` sections say."""

    def __init__(self, reader: NerReader, plan: Plan, config: Params, seed: int) -> None:
        self.reader, self.plan, self.seed = reader, plan, seed
        self._loader = {**config.params["data_loader"], "quiet": True}
        unwanted: dict[str, Any] = {"callbacks": [], "checkpointer": None, "patience": None}
        self._trainer = {**config.params["trainer"], **unwanted}
        start = plan.start
        self._warm_start = WarmStart(start) if start and not start.keeps_types else None

    def prepare(self, model: ChainTagger, instances: Sequence[Instance]) -> MovingAverage | None:
        """Gives the model its warm start and its guessed text, before it trains on `instances`.

        If the result is not None, it is the average of the weights that the trainer should keep.
        """
        if self._warm_start:
            self._warm_start.apply(model, instances)
        if not (self_training := self.plan.self_training):
            return None
        teaches_itself = not self_training.teacher
        if teaches_itself:
            self._train(model, instances, "first model")
        model.extra_text = [*model.extra_text, self_training.guess(model, self.reader)]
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
        # The draws depend on nothing before them, so that a recovered run repeats them.
        with keeping_random_state(), TemporaryDirectory(prefix="astral-") as folder:
            seed = random.Random(f"{self.seed} {name}").getrandbits(32)
            for set_seed in (random.seed, numpy.random.seed, torch.manual_seed):
                set_seed(seed)
            batches = DataLoader.from_params(
                Params(deepcopy(self._loader)),
                reader=_GivenInstances(instances, self.reader),
                data_path="",
            )
            batches.index_with(model.vocab)
            built = Trainer.from_params(
                Params(deepcopy(self._trainer)),
                model=model,
                data_loader=batches,
                serialization_dir=folder,
            )
            built.keep_average(average)
            built.train()


def copy_model(model: ChainTagger) -> ChainTagger:
    """A copy of all that training changes. It shares the frozen encoder and the vocabulary."""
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
