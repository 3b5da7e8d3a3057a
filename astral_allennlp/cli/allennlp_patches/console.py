"""Keeps the console for progress, warnings and scores. `out.log` still gets everything."""

import logging
import os
import re
from collections.abc import Callable
from typing import Any

from astral_allennlp.compat.patching import around, patches
from astral_allennlp.messages import MessageFormatter, log, progress

#: Stock notices that call for no action.
_IDLE_WARNINGS = ("You provided a validation dataset but patience was set to None",)
#: In the list of metrics with which AllenNLP labels a bar.
_MEAN_LOSS = re.compile(r"\bloss: ([^\s,]+)")


def _belongs_on_the_console(record: logging.LogRecord) -> bool:
    message = str(record.msg)
    if record.levelno >= logging.WARNING:
        return not message.startswith(_IDLE_WARNINGS)
    # `Metrics:` is the only line of scores that a stock run shows.
    return record.name == log.name or message.startswith("Metrics: ")


def quieten_console() -> None:
    if os.environ.get("ALLENNLP_LOG_LEVEL") or os.environ.get("ALLENNLP_DEBUG"):
        return
    for handler in logging.getLogger().handlers:
        if type(handler) is logging.StreamHandler:
            handler.addFilter(_belongs_on_the_console)
            handler.setFormatter(MessageFormatter())


@patches("allennlp.common.logging")
def send_parameters_to_the_log_alone(module: Any) -> None:
    """A run prints hundreds of parameter lines before it starts."""

    @around(module, "prepare_global_logging")
    def prepare(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        quieten_console()


@patches("allennlp.common.tqdm")
def use_our_progress_bar(module: Any) -> None:
    """Stock bars pile up, and each is redrawn ten times a second even into a file.

    Their label is a list of metrics, which does not say what is being done.
    """

    def tqdm(items: Any = None, desc: str = "", total: int | None = None, **_: Any) -> Any:
        bar = progress(desc or "reading", "steps", items, total=total)

        def set_description(metrics: str, **_: Any) -> None:
            activity = "training" if total else "scoring"  # only an epoch is given its total
            bar.desc = ", loss ".join([activity, *_MEAN_LOSS.findall(metrics)])

        bar.set_description = set_description
        return bar

    module.Tqdm.tqdm = staticmethod(tqdm)
