"""spaCy's `.iob`: a sentence a line, of `word|tag` or `word|part of speech|tag`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.parsing.tagged import TaggedSentence, normalise_tag, read_tagged
from astral_allennlp.corpus.schemes import write_tags
from astral_allennlp.errors import AstralError, quote
from astral_allennlp.text.document import Document

_ITEM = re.compile(r"[^ \t]+")


def matches(source: Source) -> bool:
    lines = [_ITEM.findall(text) for text in source.first_lines[:20]]
    items = [item for line in lines for item in line[:100]]
    tagged = sum("|" in item and bool(normalise_tag(item.rpartition("|")[2])) for item in items)
    # With one item on every line, it is a column file whose separator is a bar.
    is_wide = len(items) > len(lines) or ".iob" in source.path.suffixes
    return is_wide and tagged > 0.8 * len(items)


def read(source: Source) -> Contents:
    lines = [(number, _ITEM.findall(text)) for number, text in source.lines if text.strip()]
    # A word may hold a bar itself, so the fields are counted from the right.
    counts = Counter(item[1:].count("|") > 1 for _, items in lines for item in items)
    bars = 2 if counts[True] > counts[False] else 1
    documents = []
    for number, items in lines:
        sentence = TaggedSentence()
        for item in items:
            fields = item.rsplit("|", bars)
            if len(fields) <= bars:
                raise source.error(number, f"{quote(item)} lacks a field that other words have")
            sentence.add(fields[0], fields[-1], number)
        documents.append([sentence])
    return read_tagged(source, documents)


def write(documents: Sequence[Document], scheme: str) -> Iterator[str]:
    for sentence in sentences_in(documents):
        items = list(map("|".join, zip(sentence.words, write_tags(sentence, scheme), strict=True)))
        for item in items:
            if re.search(r"[ \t\n\r]", item):
                raise AstralError(f".iob cannot hold the space in {quote(item)}; write .jsonl")
        yield " ".join(items) + "\n"
