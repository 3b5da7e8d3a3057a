"""The line that a run logs after each epoch."""

import time
from typing import Any

from allennlp.training import TrainerCallback

from astral_allennlp.messages import log
from astral_allennlp.training.score_table import scores_of


@TrainerCallback.register("astral_progress")
class EpochLine(TrainerCallback):
    """Registered as `astral_progress`: logs each epoch's loss, F1 and time on one line."""

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        self._last = time.monotonic()

    def on_epoch(
        self, trainer: Any, metrics: dict[str, Any], epoch: int, is_primary: bool = True, **_: Any
    ) -> None:
        seconds, self._last = time.monotonic() - self._last, time.monotonic()
        line = f"epoch {epoch + 1}/{trainer._num_epochs}  loss {metrics['training_loss']:.3f}"
        if (train_f1 := metrics.get("training_f1-measure-overall")) is not None:
            line += f"  train F1 {100 * train_f1:.2f}"
        if "validation_loss" in metrics and (
            dev := scores_of(trainer.model, metrics, "validation_")
        ):
            line += f"  dev F1 {dev.f1['overall']}"
        if is_primary:
            log.info("%s  %.0f s", line, seconds)
