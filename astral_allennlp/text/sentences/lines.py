"""A line of raw text, and what can be told about it without looking at its neighbours."""

import re
from collections.abc import Iterator

import regex

from astral_allennlp.text.abbreviations import is_abbreviation
from astral_allennlp.text.sentences.function_words import (
    CLAUSE_WORDS,
    CONNECTIVES,
    NAME_PARTICLES,
    SENTENCE_OPENERS,
)

LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")

_MARGIN = re.compile(r"[\s>]*")
_ITEM_MARK = re.compile(
    r"(?:[-*+–—·]|#+|\(?(?:\d{1,2}|[a-z])\)|\d{1,2}\.|\[\^?\d+\]:?)\s+|[•‣⁃▪●◦■]\s*"
)
# A tab, a table's rule or a bullet between items, with a cell on each side of it. A dot with no
# space before it is no bullet: Chinese puts one between the parts of a foreign name.
_CELL_RULE = re.compile(r"[\t|│•·](?<=.[^•·]|\s.)(?=.)")
_TWO_SPACES, _THREE_SPACES = re.compile(r"(?<=[^\s.!?])  "), re.compile(r"(?<=[^\s.!?])   ")
_STOP = regex.compile(r"""(?<!\w)(\w*+)[.!?][\p{Pe}\p{Pf}"'*_]*+(?=[\s\[<])|[^\P{STerm}.!?]""")
_FINAL_STOP = regex.compile(r"""(?r)[\p{STerm}:;][\p{Pe}\p{Pf}"'*_]*""")
_LOWER_CASE_WORD = regex.compile(r"\p{P}?\p{Ll}[\p{Ll}'’-]*\p{P}*")
_OPENING_NAME = regex.compile(r"(?:\p{Lu}[\w'’-]*+\s*){0,3}")
_CLOSING_NAME = regex.compile(r"(?r)(?:(?<![\w'’-])\p{Lu}[\w'’-]*\s*){0,3}")
_CASELESS_LETTER = regex.compile(r"\p{Lo}")
_DOUBLE_WIDTH = regex.compile(r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]")


class Line:
    """The line of a text that begins at `start`, without its line break."""

    def __init__(self, line: str, start: int) -> None:
        self.start = start
        line = line.rstrip()
        margin = _MARGIN.match(line)[0]  # type: ignore[index]
        #: How many `>` marks an e-mail has put before it, to show that it is quoted.
        self.quote_depth = margin.count(">")
        #: What follows its indentation and those marks. It is empty in a blank line.
        self.content = line[len(margin) :]
        self.words = self.content.split()
        self.width = columns(line)
        mark = _ITEM_MARK.match(self.content)
        #: Whether it begins with a bullet, a number or a heading's `#`.
        self.is_item = mark is not None
        gaps = self._cell_gaps(mark.end() if mark else 0)
        #: If it is a row of a table, where in the text each cell but the first begins.
        self.cell_starts = [start + len(margin) + gap.start() for gap in gaps]

    @property
    def is_caseless(self) -> bool:
        """Whether it is in a script, such as Chinese or Arabic, that has no capitals."""
        return not self.content.isascii() and bool(_CASELESS_LETTER.search(self.content))

    @property
    def is_prose(self) -> bool:
        """Whether it has words that a name or an address would not have."""
        if self.content.islower() or self.content.isupper():
            lower = self.content.lower().split()
            small = [word for word in lower if word in CONNECTIVES or word in CLAUSE_WORDS]
            return len(lower) > 6 or len(small) > 1 or not NAME_PARTICLES.issuperset(small)
        return not self.content.istitle() and any(
            is_lower_case(word) for word in self.words if word not in NAME_PARTICLES
        )

    @property
    def is_clause(self) -> bool:
        """Whether it seems to have a pronoun or a verb, which a heading or a job title does not."""
        return self.is_prose and any(
            word.lower() in CLAUSE_WORDS or (word.islower() and word.endswith("ed"))
            for word in self.words
        )

    @property
    def opening_name(self) -> int:
        """How many words are in the name that it begins with: 0 if it begins with none."""
        if self.words[0] in SENTENCE_OPENERS:
            return 0
        return len(_OPENING_NAME.match(self.content)[0].split())

    @property
    def closing_name(self) -> int:
        """How many words are in the name that it ends with, if no punctuation follows that."""
        return len(_CLOSING_NAME.match(self.content)[0].split())

    @property
    def has_stop(self) -> bool:
        """Whether it ends in punctuation that can close a paragraph, or a sentence ends in it."""
        if "".join(self.words).isalnum():  # as most lines of a list are
            return False
        return bool(_FINAL_STOP.match(self.content)) or any(
            word is None or (len(word) != 1 and not is_abbreviation(word))
            for word in (stop[1] for stop in _STOP.finditer(self.content))
        )

    def _cell_gaps(self, start: int) -> list[re.Match[str]]:
        gaps = list(_CELL_RULE.finditer(self.content, start))
        if "  " in self.content and not self.is_clause:
            # Two spaces are usually a slip, but they part names that have single spaces inside.
            has_names = not self.is_prose and self.content.count("  ") < len(self.words) - 1
            gaps += (_TWO_SPACES if has_names else _THREE_SPACES).finditer(self.content, start)
        return gaps


def read_lines(text: str) -> Iterator[Line]:
    start = 0
    for line_break in LINE_BREAK.finditer(text):
        yield Line(text[start : line_break.start()], start)
        start = line_break.end()
        if line_break[0] == "\u2029":  # Unicode's paragraph separator stands for a blank line
            yield Line("", start)
    yield Line(text[start:], start)


def is_lower_case(word: str) -> bool:
    """Whether it is an ordinary word with no capital, and so not a number, link or address."""
    return word.islower() and bool(_LOWER_CASE_WORD.fullmatch(word))


def columns(text: str) -> int:
    """Its width on a screen, where a Chinese character takes two columns."""
    return len(text) if text.isascii() else len(text) + len(_DOUBLE_WIDTH.findall(text))
