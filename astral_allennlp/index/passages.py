"""Cuts a record's text into the sentences in which the page shows its mentions."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from astral_allennlp.index.records import Mention
from astral_allennlp.text.tokeniser import Tokeniser

#: In characters. A longer sentence, which is more likely a table or a list, is shown in pieces.
_MAX_LENGTH = 600
#: Finding sentences needs only rough words, and a model's own rules would need the model.
_ROUGH_WORD = re.compile(r"\w+|\S")


class MentionExcerpt(NamedTuple):
    #: Where `text` begins in the record's.
    start: int
    text: str
    mentions: list[Mention]


def find_excerpts(text: str, mentions: Sequence[Mention]) -> Iterator[MentionExcerpt]:
    """The sentences that have a mention. Two are joined where a mention runs over."""
    words = [word.span() for word in _ROUGH_WORD.finditer(text)]
    starts = []
    for first, end in pairwise([*Tokeniser().find_sentences(text, words), len(words)]):
        starts.append(words[first][0])
        if words[end - 1][1] - starts[-1] > _MAX_LENGTH:
            for start, _ in words[first:end]:
                if start - starts[-1] > _MAX_LENGTH / 2:
                    starts.append(start)
    starts[:1] = [0]
    crossed = {
        position
        for each in mentions
        for position in range(bisect_right(starts, each.start), bisect_right(starts, each.end - 1))
    }
    edges = [start for position, start in enumerate(starts) if position not in crossed]
    found = defaultdict(list)
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        found[bisect_right(edges, mention.start)].append(mention)
    edges.append(len(text))
    for end, own in found.items():
        yield MentionExcerpt(edges[end - 1], text[edges[end - 1] : edges[end]], own)
