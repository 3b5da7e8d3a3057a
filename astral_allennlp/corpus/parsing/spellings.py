"""Takes `per`, `PER.` and `ＰＥＲ` in one file for the type that it mostly spells `PER`."""

from collections import Counter
from collections.abc import Iterable
from unicodedata import normalize

from more_itertools import map_reduce

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.errors import quote


def usual_spellings(source: Source, labels: Iterable[tuple[int, str]]) -> dict[str, str]:
    """Given each label with its line: for each unusual spelling, the usual one."""
    labels = list(labels)
    counts = Counter(label for _, label in labels)
    usual: dict[str, str] = {}
    for twins in map_reduce(counts, lambda label: _plain(label).casefold()).values():
        best = max(twins, key=lambda label: (counts[label], label == _plain(label).upper()))
        usual |= {label: best for label in twins if label != best}
    for line, label in labels if usual else ():
        if label in usual:
            example = f"{quote(label)} as {quote(usual[label])}"
            source.warn(line, "a type that is spelled in two ways was read as one", example)
    return usual


def _plain(label: str) -> str:
    return normalize("NFKC", label).rstrip(".")
