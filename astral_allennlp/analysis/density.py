"""How thickly entities lie in a text (ASTRAL, Figure 5)."""

from collections.abc import Sequence

import numpy as np

from astral_allennlp.analysis.transcript import Transcript
from astral_allennlp.text.document import Span

STRETCH = 100


def density_curve(transcript: Transcript, entities: Sequence[Span]) -> list[float]:
    """Item k is the share of whole 100-word stretches in which k or more words are in entities."""
    inside = np.zeros(len(transcript.words), dtype=bool)
    for entity in entities:
        inside[transcript.words_of(entity)] = True
    stretches = len(inside) // STRETCH
    if not stretches:
        return []
    counts = inside[: stretches * STRETCH].reshape(stretches, STRETCH).sum(axis=1)
    return [float((counts >= least).mean()) for least in range(counts.max() + 2)]
