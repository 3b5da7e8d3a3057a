"""Tells the line breaks of hard-wrapped prose from those of lists, signatures and addresses.

Most line breaks are settled by what stands on either side: a bullet, or a word such as `of`. The
rest often lie between two capitalised words, which may be one name or two. There we look for the
three marks of wrapped prose: its lines are as full as they can be, they read as running text, and
they come to a full stop. A list may have any one of these by chance, but seldom all three.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from astral_allennlp.text.abbreviations import BEFORE_NAMES
from astral_allennlp.text.sentences.function_words import CLAUSE_WORDS, CONNECTIVES
from astral_allennlp.text.sentences.lines import Line, columns, is_lower_case

# A line is full if, with the next word, it reaches this share of the widest line near it. The
# slack is for text that was set in a proportional font, or wrapped by hand.
_FULL_SHARE = 0.8
# In columns. Names and job titles are seldom this wide, and nobody wraps text wider than the limit.
_WIDE_LINE, _MAX_WRAP_WIDTH = 36, 160

_HEADING_OR_RULE = re.compile(r"#+\s|[-=*_~`\s]+$|\*\*[^*]+\*\*$")
# The start of an e-mail's header, or of a turn in a chat.
_FIELD = re.compile(r"[^:,]{1,40}:(?!\S)")
_COMMA = re.compile("[,，、،]")


def find_wrapped(lines: Sequence[Line]) -> list[bool]:
    """For each line of a paragraph but the first, whether it continues the line above it."""
    pairs = list(pairwise(lines))
    readings = [_evident_reading(above, below) for above, below in pairs]
    for index, (_, below) in enumerate(pairs):
        # One word on the last line may be the end of a name, and so may a line that runs on.
        runs_on = readings[index + 1] if index + 1 < len(pairs) else len(below.words) == 1
        if readings[index] is None and not runs_on and _is_bare(below):
            readings[index] = False

    # Whether the text below each undecided break comes to a stop before it comes to a short line.
    stops = [False] * (len(pairs) + 1)
    for index in reversed(range(len(pairs))):
        if readings[index] is None:
            runs_on = index + 1 < len(pairs) and readings[index + 1]
            if runs_on is None:
                runs_on = stops[index + 1] and _is_full(lines, index + 1)
            stops[index] = runs_on or lines[index + 1].has_stop

    for index, (above, below) in enumerate(pairs):
        if readings[index] is None:
            is_full = _is_full(lines, index)
            in_prose = any(readings[max(index - 1, 0) : index + 2])
            readings[index] = above.width <= _MAX_WRAP_WIDTH and (
                (is_full and _looks_wrapped(above, below, stops[index], in_prose))
                or _cuts_a_name(lines[index : index + 3], is_full, in_prose)
            )
    return list(map(bool, readings))


def _evident_reading(above: Line, below: Line) -> bool | None:
    """True if the two lines plainly run on, False if they plainly do not, and otherwise None."""
    if (
        below.is_item
        or above.cell_starts
        or below.cell_starts
        or above.quote_depth != below.quote_depth
        or above.content.endswith(":")
        or _HEADING_OR_RULE.match(above.content)
        or (_FIELD.match(below.content) and _FIELD.match(above.content))
    ):
        return False
    last, first = above.words[-1], below.words[0]
    if (
        last in CONNECTIVES
        or first in CLAUSE_WORDS
        or (first in CONNECTIVES and first not in ("a", "an", "the"))
        or (is_lower_case(first) and not above.content.islower() and above.is_prose)
        or last == "&"
        or (last.endswith("-") and last[-2:-1].isalpha())
        or (last.endswith(".") and last[:-1].lower() in BEFORE_NAMES and above.is_prose)
    ):
        return True
    return None


def _is_bare(line: Line) -> bool:
    """Whether a line holds nothing but something like a name, a job title or a street."""
    if line.is_prose or line.content.islower() or line.width >= _WIDE_LINE:
        return False
    return not line.has_stop and not _COMMA.search(line.content)


def _is_full(lines: Sequence[Line], index: int) -> bool:
    """Whether the first word of the next line would not have fitted on this one."""
    widest = max(line.width for line in lines[max(index - 1, 0) : index + 2])
    next_word = lines[index + 1].words[0]
    # In Chinese that "word" is the whole line, of which any one character could have moved up.
    needed = len(next_word) if columns(next_word) == len(next_word) else 1
    return lines[index].width + 1 + needed >= _FULL_SHARE * widest


def _looks_wrapped(above: Line, below: Line, stops: bool, in_prose: bool) -> bool:
    """Whether a full line runs on. `in_prose` says that a line break beside this one does."""
    is_wide = above.width >= _WIDE_LINE
    if not stops:
        # Unpunctuated prose has to show that it is prose in some other way.
        is_prose = is_wide and above.is_prose and (in_prose or above.content.islower())
        return is_prose and (below.is_prose or len(below.words) == 1)
    if in_prose or above.is_caseless:
        return True
    # The entries of a list begin alike, and a short one often ends in a whole name too.
    is_entry = above.opening_name > 1 or (above.closing_name > 1 and not is_wide)
    if is_entry and below.opening_name > 1 and not above.content.isupper():
        return False
    return above.is_prose or (is_wide and (below.is_prose or above.has_stop))


def _cuts_a_name(lines: Sequence[Line], is_full: bool, in_prose: bool) -> bool:
    """Whether the first of these lines ends in half a name, although they are short or ragged."""
    above, below = lines[:2]
    halves = above.closing_name, below.opening_name
    if min(halves) != 1:
        return False
    is_clause = above.is_clause or (in_prose and above.is_prose)
    if halves != (1, 1):
        stops = below.has_stop or (below.is_prose and lines[-1].has_stop)
        return stops and (is_clause or (is_full and below.is_clause))
    # The entries of a list would begin alike, but here only the second line begins with a name.
    if above.is_prose and below.is_prose and not above.opening_name:
        return True
    # A long run of names with commas between them wraps too, but a table's rows are alike.
    commas = above.content.count(", ")
    is_enumeration = is_full and commas > 1 and commas != below.content.count(", ")
    return is_clause or (is_enumeration and above.width >= _WIDE_LINE)
