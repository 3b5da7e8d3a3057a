"""A user's regular expression, which may backtrack for years unless it is stopped."""

from collections.abc import Callable
from time import thread_time
from typing import TypeVar

import regex

from astral_allennlp.errors import AstralError

#: One regex has this many seconds for one text, and as many again for each million characters.
TIME_LIMIT = 1.0

Result = TypeVar("Result")


class TimedRegex:
    def __init__(self, pattern: str, place: str, ignores_case: bool = False) -> None:
        """`place` is the file and line to blame."""
        self._place = place
        try:
            self._compiled = regex.compile(pattern, regex.IGNORECASE if ignores_case else 0)
        except (regex.error, RecursionError, OverflowError) as error:
            raise AstralError(f"{place}: this is not a regular expression: {error}") from error

    def find(self, text: str) -> list[tuple[int, int]]:
        """The (start, end) of each match, less any white space at its edges."""
        matches = self._run(text, lambda limit: [*self._compiled.finditer(text, timeout=limit)])
        return [
            (match.end() - len(match[0].lstrip()), match.start() + len(match[0].rstrip()))
            for match in matches
            if match[0].strip()
        ]

    def search(self, text: str) -> bool:
        return self._run(text, lambda limit: self._compiled.search(text, timeout=limit)) is not None

    def _run(self, text: str, match: Callable[[float], Result]) -> Result:
        """The `regex` package counts every thread's time, so a timeout may be the others' doing."""
        limit = seconds = TIME_LIMIT * (1 + len(text) / 1e6)
        while True:
            started = thread_time()
            try:
                return match(limit)
            except TimeoutError as error:
                if thread_time() - started >= 0.9 * seconds:
                    raise AstralError(
                        f"the regex at {self._place} took over {seconds:.0f} s on this text; "
                        "look in it for a repeat inside a repeat, such as (a+)+"
                    ) from error
            limit *= 2
