"""Entity density: how many of a text's words are in entities (ASTRAL, Figure 5)."""

from collections.abc import Sequence

import numpy as np

from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.text.document import Span

WINDOW_WORDS = 100


def density_curve(transcript: Transcript, entities: Sequence[Span]) -> list[float]:
    """Item k is the share of whole 100-word windows in which k or more words are in entities."""
    inside = np.zeros(len(transcript.words), dtype=bool)
    for entity in entities:
        inside[transcript.words_of(entity)] = True
    windows = len(inside) // WINDOW_WORDS
    if not windows:
        return []
    counts = inside[: windows * WINDOW_WORDS].reshape(windows, WINDOW_WORDS).sum(axis=1)
    return [float((counts >= minimum).mean()) for minimum in range(counts.max() + 2)]
