"""Mends for training in several processes."""

import multiprocessing
import os
import re
import threading
from collections.abc import Callable
from inspect import signature
from typing import Any

from astral_allennlp.compat.patching import around, patches
from astral_allennlp.errors import AstralError

_MISTAKE = re.compile(r"^[\w.]+\.(?:AstralError|ConfigurationError): (.*)", re.MULTILINE)


@patches("allennlp.commands.train")
def end_the_workers_with_their_parent(train: Any) -> None:
    """A parent that gets SIGTERM waits while they train on. A worker's mistake is a traceback."""

    @around(train, "train_model")
    def train_model(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        others = set(multiprocessing.active_children())
        try:
            return original(*args, **kwargs)
        except train.mp.ProcessRaisedException as error:
            if mistakes := _MISTAKE.findall(str(error)):
                raise AstralError(mistakes[-1]) from error
            raise
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()  # one may be waiting for another, where it hears no signal
                worker.join()


@patches("allennlp.commands.train")
def end_a_worker_whose_parent_was_killed(train: Any) -> None:
    """torch tells it with SIGINT, which a job in a script's background ignores."""

    def follow(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    @around(train, "_train_worker")
    def train_worker(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        workers = signature(original).bind(*args, **kwargs).arguments.get("world_size", 1)
        if workers > 1 and (parent := multiprocessing.parent_process()):
            threading.Thread(target=follow, args=[parent], daemon=True).start()
        return original(*args, **kwargs)


@patches("allennlp.training.gradient_descent_trainer")
def validate_every_batch(module: Any) -> None:
    """Every worker stops validating when the first runs out of batches.

    That is needless for a model that says `validates_alone`: its metrics meet only when reset.
    """

    @around(module.GradientDescentTrainer, "_validation_loss")
    def validate(original: Callable[..., Any], self: Any, epoch: int) -> Any:
        if not (self._distributed and getattr(self.model, "validates_alone", False)):
            return original(self, epoch)
        wrapped, self._ddp_wrapped_model, self._distributed = self._ddp_wrapped_model, None, False
        try:
            return original(self, epoch)
        finally:
            self._ddp_wrapped_model, self._distributed = wrapped, True


@patches("allennlp.training.gradient_descent_trainer")
def let_modules_join_their_state(module: Any) -> None:
    """Only gradients are shared, so a module with other state gets `join_workers` each epoch."""

    @around(module.GradientDescentTrainer, "_train_epoch")
    def train_epoch(original: Callable[..., Any], self: Any, epoch: int) -> Any:
        metrics = original(self, epoch)
        for part in self.model.modules() if self._distributed else ():
            if hasattr(part, "join_workers"):
                part.join_workers()
        return metrics
