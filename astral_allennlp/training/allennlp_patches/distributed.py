"""Patches that end the workers of a distributed run. The rest is in `trainer.py`."""

import multiprocessing
import re
from collections.abc import Callable
from inspect import signature
from typing import Any

from astral_allennlp.compat.patching import around, patches
from astral_allennlp.errors import AstralError
from astral_allennlp.processes import exit_when_closed

_MISTAKE = re.compile(r"^[\w.]+\.(?:AstralError|ConfigurationError): (.*)", re.MULTILINE)


@patches("allennlp.commands.train")
def end_the_workers_with_their_parent(train: Any) -> None:
    """A stock parent that gets SIGTERM waits while its workers train on.

    It also shows a user's mistake, if a worker finds it, as a traceback.
    """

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
                worker.kill()  # one that is waiting for another worker handles no signal
                worker.join()


@patches("allennlp.commands.train")
def end_a_worker_whose_parent_was_killed(train: Any) -> None:
    """torch sends the worker SIGINT, but a job in the background of a script ignores that."""

    @around(train, "_train_worker")
    def train_worker(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        workers = signature(original).bind(*args, **kwargs).arguments.get("world_size", 1)
        if workers > 1 and (parent := multiprocessing.parent_process()):
            exit_when_closed(parent.sentinel)
        return original(*args, **kwargs)
