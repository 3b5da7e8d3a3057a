"""A user's regular expression, which may backtrack for years unless it is stopped."""

from collections.abc import Iterator
from contextlib import contextmanager

import regex

from astral_allennlp.errors import AstralError

#: One regex has this many seconds for one text, and as many again for each million characters.
TIME_LIMIT = 1.0


class TimedRegex:
    def __init__(self, pattern: str, place: str) -> None:
        """`place` is the file and line to blame."""
        self._place = place
        try:
            self._compiled = regex.compile(pattern)
        except (regex.error, RecursionError, OverflowError) as error:
            raise AstralError(f"{place}: this is not a regular expression: {error}") from error

    def find(self, text: str) -> list[tuple[int, int]]:
        """The (start, end) of each match, less any white space at its edges."""
        with self._seconds_for(text) as seconds:
            matches = list(self._compiled.finditer(text, timeout=seconds))
        return [
            (match.end() - len(match[0].lstrip()), match.start() + len(match[0].rstrip()))
            for match in matches
            if match[0].strip()
        ]

    def search(self, text: str) -> bool:
        with self._seconds_for(text) as seconds:
            return self._compiled.search(text, timeout=seconds) is not None

    @contextmanager
    def _seconds_for(self, text: str) -> Iterator[float]:
        seconds = TIME_LIMIT * (1 + len(text) / 1e6)
        try:
            yield seconds
        except TimeoutError as error:
            raise AstralError(
                f"the regex at {self._place} took over {seconds:.0f} s on this text; "
                "look in it for a repeat inside a repeat, such as (a+)+"
            ) from error
