"""Mends that let `--recover` end with the weights of a run that was never stopped."""

import logging
import random
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from astral_allennlp.compat.patching import around, patches
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write

logger = logging.getLogger(__name__)

#: What a run writes before its first epoch.
_PRELIMINARIES = re.compile(
    r"(config|meta)\.json|\..*\.part|out(_worker\d+)?\.log|vocabulary|encoders"
)


@patches("allennlp.commands.train")
def start_a_run_that_never_began(train: Any) -> None:
    """`--recover` refuses a run that was stopped before its config and vocabulary were written."""

    @around(train, "train_model")
    def train_model(
        original: Callable[..., Any],
        params: Any,
        serialization_dir: str,
        recover: bool = False,
        force: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        entries = list(Path(serialization_dir).glob("*"))
        is_a_run = not entries or any(map(_is_a_runs_config, entries))
        unbegun = is_a_run and all(_PRELIMINARIES.fullmatch(entry.name) for entry in entries)
        if recover and unbegun and not force:
            logger.warning("%s holds no checkpoint yet, so the run starts.", serialization_dir)
            recover, force = False, True
        return original(params, serialization_dir, recover, force, *args, **kwargs)


def _is_a_runs_config(path: Path) -> bool:
    if path.name == "config.json":
        return b'"trainer"' in path.read_bytes()
    return path.name == ".config.json.part" or (path / "config.json").exists()


@patches("allennlp.training.util")
def name_what_a_recovered_config_changes(util: Any) -> None:
    """`--recover` with a setting that the run did not have ends in a `KeyError`."""

    @around(util, "create_serialization_dir")
    def create(
        original: Callable[..., None],
        params: Any,
        serialization_dir: str,
        recover: bool,
        force: bool,
    ) -> None:
        stored = Path(serialization_dir, "config.json")
        if recover and not force and stored.is_file():
            now, then = params.as_flat_dict(), util.Params.from_file(stored).as_flat_dict()
            if added := sorted(now.keys() - then.keys()):
                raise AstralError(
                    f"--recover needs the config that the run began with, and {stored} "
                    f"has no {added[0]}."
                )
        original(params, serialization_dir, recover, force)


@patches("allennlp.training.checkpointer")
def write_checkpoints_whole(module: Any) -> None:
    """Stopped by Ctrl-C, `torch.save` still closes its file, which then looks whole and is not."""
    import torch

    def save(state: object, path: str) -> None:
        with _explaining_failure(path), atomic_write(path) as draft:
            torch.save(state, draft)

    module.torch = SimpleNamespace(save=save, load=torch.load)


@patches("allennlp.training.gradient_descent_trainer")
def explain_unwritten_weights(module: Any) -> None:
    """On a full disk, `torch.save` ends in a traceback about positions in a zip."""

    @around(module.GradientDescentTrainer, "_save_model_state")
    def save(original: Callable[..., None], self: Any, path: str) -> None:
        with _explaining_failure(path):
            original(self, path)


@contextmanager
def _explaining_failure(path: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # torch fails again as it closes a file that it was stopped in writing.
        if isinstance(stop := error.__context__, KeyboardInterrupt):
            raise stop from None
        raise AstralError(
            f"{path} could not be written. If the disk is full, make room and add --recover."
        ) from error


@patches("allennlp.common.params")
def write_the_config_whole(module: Any) -> None:
    """`--recover` writes it afresh, and cannot go on if a stop has left it empty."""

    @around(module.Params, "to_file")
    def to_file(original: Any, self: Any, params_file: str, *args: Any, **kwargs: Any) -> None:
        with atomic_write(params_file) as draft:
            original(self, draft, *args, **kwargs)


@patches("allennlp.training.checkpointer")
def discard_torn_checkpoints(module: Any) -> None:
    """Half of a checkpoint stops `--recover`, though the one before it is whole."""

    @around(module.Checkpointer, "load_checkpoint")
    def load(original: Callable[..., Any], self: Any) -> Any:
        for moment in self._find_all_checkpoints():
            pair = Path(self._model_state_path(*moment)), Path(self._training_state_path(*moment))
            if not all(map(zipfile.is_zipfile, pair)):  # a zip's index is written last
                for path in pair:
                    path.unlink(missing_ok=True)
        return original(self)


@patches("allennlp.training.gradient_descent_trainer")
def rewrite_the_best_weights(module: Any) -> None:
    """`best.th` is written after the checkpoint, so a stop between the two leaves it stale."""

    @around(module.GradientDescentTrainer, "_maybe_restore_checkpoint")
    def restore(original: Callable[..., None], self: Any) -> None:
        original(self)
        if not self._start_after_epochs_completed or getattr(
            self._ddp_wrapped_model, "is_sharded", False
        ):
            return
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


@patches("allennlp.training.gradient_descent_trainer")
def keep_to_an_early_stop(module: Any) -> None:
    """A run that had run out of patience trains for another epoch when it is recovered."""

    @around(module.GradientDescentTrainer, "_maybe_restore_checkpoint")
    def restore(original: Callable[..., None], self: Any) -> None:
        original(self)
        if self._metric_tracker.should_stop_early():
            self._num_epochs = self._start_after_epochs_completed


@patches("allennlp.training.gradient_descent_trainer")
def seed_each_epoch(module: Any) -> None:
    """A checkpoint holds no random state, so a recovered run would draw other dropout masks."""
    import numpy
    import torch

    @around(module.GradientDescentTrainer, "_train_epoch")
    def train_epoch(original: Callable[..., Any], self: Any, epoch: int) -> Any:
        rank = torch.distributed.get_rank() if self._distributed else 0
        first = vars(self).setdefault(
            "_first_draws", (random.random(), numpy.random.random(), torch.rand(()).item())
        )
        seeders: list[Callable[[int], object]] = [random.seed, numpy.random.seed, torch.manual_seed]
        for seed, draw in zip(seeders, first, strict=True):
            seed(random.Random(f"{draw} {epoch} {rank}").getrandbits(32))
        return original(self, epoch)


@patches("allennlp.training.moving_average")
def keep_averaging_the_live_weights(module: Any) -> None:
    """Loading swaps the model's parameters for the checkpoint's copies, which never change."""

    @around(module.MovingAverage, "load_state_dict")
    def load(_: object, self: Any, state: dict[str, Any]) -> None:
        for name, shadow in state["shadows"].items():
            self._shadows[name].copy_(shadow)
