"""The choices that every way of tagging shares: Python, `astral tag`, the server and spaCy."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.files import AnyPath
from astral_allennlp.sources.tables import fold_name

MAX_N_BEST = 100
#: In a mapping of thresholds, the key for every type that is not named.
OTHER_TYPES = "*"
#: Such as `de`, `deu`, `pt-BR` or `en_US`.
_LANGUAGE_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")


def names_english(language: object) -> bool:
    """Whether a language's code is that of English. It refuses what is no code."""
    if not (isinstance(language, str) and (code := _LANGUAGE_CODE.fullmatch(language.lower()))):
        raise AstralError(f"language must be a code such as en, de or pt-BR, not {language!r}")
    return code[1] in ("en", "eng")


@dataclass(frozen=True, kw_only=True)
class TaggingOptions:
    """The docstring of `astral_allennlp.load` says what each option does."""

    threshold: float | Mapping[str, float] | None = None
    types: Sequence[str] | None = None
    rules: Sequence[AnyPath] = ()
    redact: bool = False
    number_people: bool = False
    keep: Sequence[str] = ()
    line_breaks: str | None = None
    language: str | None = None
    n_best: int = 0
    probabilities: bool = False

    @classmethod
    def from_keywords(cls, **given: Any) -> "TaggingOptions":
        """Takes options as people write them: one rule file for a list, and `types="PER,LOC"`."""
        known = [field.name for field in fields(cls)]
        for name in given:
            if name not in known:
                advice = did_you_mean(name, known) or f" The options are {', '.join(known)}."
                raise AstralError(f"There is no option called {name}.{advice}")
        if isinstance(rules := given.get("rules") or (), str | os.PathLike):
            rules = [rules]
        if isinstance(types := given.get("types"), str):
            types = [label.strip() for label in types.split(",") if label.strip()]
        types = None if types is None else tuple(types)
        if isinstance(keep := given.get("keep") or (), str):
            keep = [keep]
        kept = tuple(map(str, keep))
        return cls(**{**given, "rules": tuple(rules), "types": types, "keep": kept})

    def __post_init__(self) -> None:
        for value in self._thresholds.values():
            if not isinstance(value, int | float) or not 0 <= value <= 1:
                raise AstralError(f"threshold must be from 0 to 1, not {value!r}")
        if not isinstance(self.n_best, int) or not 0 <= self.n_best <= MAX_N_BEST:
            raise AstralError(f"n_best must be from 0 to {MAX_N_BEST}, not {self.n_best!r}")
        if self.language is not None:
            names_english(self.language)
        if self.types is not None and not self.types:
            raise AstralError("types is empty. Name at least one type, or leave the option out.")
        if self.number_people and not self.redact:
            raise AstralError("Numbering people is a way of redacting, so turn on redact too.")
        if self.keep and not self.redact:
            raise AstralError("keep names the fields that redacting spares, so turn on redact too.")
        if self.redact and (self.n_best or self.probabilities):
            raise AstralError("n_best and probabilities describe the words that redact removes.")

    def threshold_for(self, label: str, default: float = 0.0) -> float:
        """The threshold that was given for this type, or else for all types, or else `default`."""
        thresholds = self._thresholds
        for_all = thresholds.get(OTHER_TYPES, default)
        if self.redact and not for_all:  # at 0, redaction would hide every word of the text
            for_all = default
        return thresholds.get(label, for_all)

    def keeps(self, field: object) -> bool:
        """Whether a field is passed on as it is. One inside another is named as `meta.id`."""
        # `id,date` may be two names, or one.
        names = (name for each in self.keep for name in (each, *each.split(",")))
        return not self.redact or any(fold_name(name) == fold_name(str(field)) for name in names)

    def check_types(self, labels: Sequence[str]) -> None:
        """Refuses a type that neither the model nor a rule finds: it would silently match none."""
        for label in [*(self.types or ()), *sorted(self._thresholds.keys() - {OTHER_TYPES})]:
            if label not in labels:
                raise AstralError(
                    f"There is no type {label}.{did_you_mean(label, labels)} "
                    f"The types are {', '.join(labels)}."
                )

    @property
    def _thresholds(self) -> Mapping[str, float]:
        if isinstance(self.threshold, Mapping):
            return self.threshold
        return {} if self.threshold is None else {OTHER_TYPES: self.threshold}
