"""PubTator: an article's title and abstract on a line each, then a line for each mention."""

import re
from dataclasses import dataclass, field

from astral_allennlp.corpus.parsing.annotated import read_annotated
from astral_allennlp.corpus.parsing.offsets import AnnotatedText
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Span

_PASSAGE = re.compile(r"([^|\s]+)\|([ta])\|(.*)")
_MENTION = re.compile(r"[^\t]+\t([0-9]{1,18})\t([0-9]{1,18})\t([^\t]*)\t *([^\t ][^\t]*)(\t.*)?")
_RELATION = re.compile(r"[^\t]+\t[^\t0-9][^\t]*\t.+")


@dataclass
class _Article:
    line: int
    passages: list[str] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    quotes: dict[Span, str] = field(default_factory=dict)


def matches(source: Source) -> bool:
    found = [_PASSAGE.fullmatch(line) for line in source.first_lines[:2]]
    if not found or not found[0] or found[0][2] != "t":
        return False
    # A column file whose separator is a bar could begin with the word "t".
    return len(found) == 1 or bool(found[1] or "\t" in source.first_lines[1])


def read(source: Source) -> Contents:
    articles: dict[str, _Article] = {}
    for number, line in source.lines:
        if passage := _PASSAGE.fullmatch(line):
            if passage[2] == "t" and passage[1] in articles:
                source.warn(number, "of an article that is given twice, the last was read")
                del articles[passage[1]]
            articles.setdefault(passage[1], _Article(number)).passages.append(passage[3])
        elif mention := _MENTION.fullmatch(line):
            article = articles.get(name := line.partition("\t")[0].strip())
            if article is None:
                raise source.error(number, f"no title above has the id {quote(name)}")
            article.spans.append(Span(int(mention[1]), int(mention[2]), mention[4].strip()))
            if mention[3].strip():
                article.quotes[article.spans[-1]] = mention[3]
        elif _RELATION.fullmatch(line):
            source.note("only entities are read, not relations")
        elif line.strip():
            raise source.error(
                number,
                f"{quote(line)} is not a title, an abstract or a mention; "
                "a mention has an id, a start, an end, its text and a type, with tabs between",
            )
    # Offsets count one character between the title and the abstract.
    texts = [
        AnnotatedText(a.line, " ".join(a.passages), a.spans, a.quotes, fields={"id": name})
        for name, a in articles.items()
    ]
    return read_annotated(source, texts)
