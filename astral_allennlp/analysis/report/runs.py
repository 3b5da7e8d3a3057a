"""Reads the learning curves in an AllenNLP run folder."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from astral_allennlp.errors import AstralError


@dataclass(frozen=True)
class RunHistory:
    folder: Path
    #: Each epoch's finite metrics. Epochs count from 1, where AllenNLP's files count from 0.
    epochs: Mapping[int, Mapping[str, float]]

    def curve(self, y: str, x: str | None = None) -> list[tuple[float, float]]:
        """One metric against another, or against the epoch, for the epochs that have them."""
        return [
            (metrics[x] if x else epoch, metrics[y])
            for epoch, metrics in sorted(self.epochs.items())
            if y in metrics and (x is None or x in metrics)
        ]


def read_run(folder: Path) -> RunHistory:
    epochs = {
        int(number) + 1: _read_metrics(path)
        for path in folder.glob("metrics_epoch_*.json")
        if (number := path.stem.removeprefix("metrics_epoch_")).isdecimal()
    }
    if not epochs:
        raise AstralError(
            f"{folder} holds no metrics_epoch_N.json. "
            "Give the folder of an `allennlp train` run that has finished an epoch."
        )
    return RunHistory(folder, epochs)


def _read_metrics(path: Path) -> dict[str, float]:
    try:
        metrics = json.loads(path.read_bytes())
    except ValueError as error:
        raise AstralError(f"{path} is not JSON: {error}") from error
    if not isinstance(metrics, dict):
        raise AstralError(f"{path} does not hold an object of metrics.")
    return {
        key: value
        for key, value in metrics.items()
        if isinstance(value, int | float) and math.isfinite(value)
    }
