"""AllenNLP's trainer and checkpointer, improved for recovery and for several processes.

Both take over the stock names, so that every config gets them, including the config of a run that
is already under way.
"""

import random
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Dict, Optional

import numpy
import torch
from allennlp.training import Checkpointer, GradientDescentTrainer, Trainer
from allennlp.training.metric_tracker import MetricTracker
from allennlp.training.moving_average import MovingAverage

from astral_allennlp.core.astral.memory import forget_rare_words
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write

# Registering over these names with `exist_ok` would log two lines before every `allennlp` command.
del Checkpointer._registry[Checkpointer]["default"]
del Trainer._registry[Trainer]["gradient_descent"]


@Checkpointer.register("default")
class AtomicCheckpointer(Checkpointer):
    """Registered as `default`: never leaves half of a checkpoint, and never loads one."""

    def save_checkpoint(self, trainer: Trainer) -> None:
        # Stopped by Ctrl-C, `torch.save` still closes its file, which then looks whole and is not.
        # So the files are written here, and the stock method skips those that exist.
        if checkpoint := trainer.get_checkpoint_state():
            progress = checkpoint.trainer_state
            paths = self._paths(
                progress["epochs_completed"], progress["batches_in_epoch_completed"]
            )
            for state, path in zip(checkpoint, paths, strict=True):
                with _explaining_failure(path), atomic_write(path) as temporary:
                    torch.save(state, temporary)
        super().save_checkpoint(trainer)

    def load_checkpoint(self) -> Any:
        """The latest checkpoint whose two files are both whole. Any others are deleted."""
        for epochs, batches in self._find_all_checkpoints():
            paths = self._paths(epochs, batches)
            if not all(map(zipfile.is_zipfile, paths)):  # a zip's index is written last
                for path in paths:
                    path.unlink(missing_ok=True)
        return super().load_checkpoint()

    def _paths(self, epochs: int, batches: int) -> tuple[Path, Path]:
        model_state = self._model_state_path(epochs, batches)
        return Path(model_state), Path(self._training_state_path(epochs, batches))


class _LastEpochTracker(MetricTracker):
    """Takes each epoch to be better than those before it."""

    def add_metrics(self, metrics: Dict[str, float]) -> None:
        self._best_so_far: Optional[float] = None
        super().add_metrics(metrics)


@Trainer.register("gradient_descent", constructor="from_partial_objects")
class RecoverableTrainer(GradientDescentTrainer):
    """Registered as `gradient_descent`: a recovered run ends with the weights of an unbroken one.

    In a distributed run, only gradients are shared. So after each epoch, it calls `join_workers`
    on every module that has such a method, for the module to share its other state.
    """

    _num_epochs: int
    _distributed: bool
    _ddp_wrapped_model: Any
    _best_model_filename: Optional[str]

    def keep_last_epoch(self) -> None:
        """Dev is still scored after each epoch, but no longer chooses among them."""
        tracker = _LastEpochTracker([])
        tracker.__dict__.update(vars(self._metric_tracker))
        self._metric_tracker: MetricTracker = tracker

    def keep_average(self, average: Optional[MovingAverage]) -> None:
        """Scores and saves this average of the weights, if there is one, in place of any other."""
        self._moving_average: Optional[MovingAverage] = average or self._moving_average

    def _train_epoch(self, epoch: int) -> Dict[str, float]:
        self._seed_epoch(epoch)
        metrics = super()._train_epoch(epoch)
        for module in self.model.modules() if self._distributed else ():
            if hasattr(module, "join_workers"):
                module.join_workers()
        forget_rare_words(self.model)  # before dev is scored, and the weights are saved
        return metrics

    def _seed_epoch(self, epoch: int) -> None:
        """A checkpoint holds no random state, so each epoch derives one from the run's seeds."""
        rank = torch.distributed.get_rank() if self._distributed else 0
        seeders: list[Callable[[int], object]] = [random.seed, numpy.random.seed, torch.manual_seed]
        for seed, draw in zip(seeders, self._first_draws, strict=True):
            seed(random.Random(f"{draw} {epoch} {rank}").getrandbits(32))

    @cached_property
    def _first_draws(self) -> tuple[float, float, float]:
        return random.random(), numpy.random.random(), torch.rand(()).item()

    def _validation_loss(self, epoch: int) -> Any:
        """Stock workers all stop validating as soon as one of them runs out of batches.

        A model that sets `validates_alone` does not communicate until its metrics are reset, so
        each worker can go through all of its batches as if it were the only process.
        """
        if not (self._distributed and getattr(self.model, "validates_alone", False)):
            return super()._validation_loss(epoch)
        wrapped, self._ddp_wrapped_model, self._distributed = self._ddp_wrapped_model, None, False
        try:
            return super()._validation_loss(epoch)
        finally:
            self._ddp_wrapped_model, self._distributed = wrapped, True

    def _maybe_restore_checkpoint(self) -> None:
        with self._keeping_the_average_attached():
            super()._maybe_restore_checkpoint()
        if self._metric_tracker.should_stop_early():  # the stock trainer would run one more epoch
            self._num_epochs = self._start_after_epochs_completed
        is_sharded = getattr(self._ddp_wrapped_model, "is_sharded", False)
        if self._start_after_epochs_completed and not is_sharded:
            self._rewrite_best_weights()

    @contextmanager
    def _keeping_the_average_attached(self) -> Iterator[None]:
        """Once loaded, a moving average would follow the checkpoint's copies of the parameters,
        which never change. This gives it back the model's own, with the loaded averages."""
        average: Any = self._moving_average
        attached = dict(vars(average)) if average else {}
        yield
        if average:
            for name, shadow in average._shadows.items():
                attached["_shadows"][name].copy_(shadow)
            average.__dict__.update(attached)

    def _rewrite_best_weights(self) -> None:
        """`best.th` is written after the checkpoint, so a stop between the two leaves it stale."""
        best = Path(self._serialization_dir, "best.th")
        self._best_model_filename = str(best)
        at_epoch_end = not self._start_after_batches_in_epoch_completed
        if self._primary and at_epoch_end and self._metric_tracker.is_best_so_far():
            best.unlink(missing_ok=True)  # it may be a hard link to a checkpoint
            with ExitStack() as stack:
                if self._moving_average is not None:
                    self._moving_average.assign_average_value()
                    stack.callback(self._moving_average.restore)
                self._save_model_state(str(best))

    def _save_model_state(self, path: str) -> None:
        with _explaining_failure(path):
            super()._save_model_state(path)


@contextmanager
def _explaining_failure(path: str | Path) -> Iterator[None]:
    """On a full disk, `torch.save` ends in a traceback about positions in a zip file."""
    try:
        yield
    except RuntimeError as error:
        # After Ctrl-C, torch fails a second time as it closes the file.
        if isinstance(stop := error.__context__, KeyboardInterrupt):
            raise stop from None
        raise AstralError(
            f"{path} could not be written. If the disk is full, make room and add --recover."
        ) from error
