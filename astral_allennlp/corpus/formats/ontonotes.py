"""OntoNotes 5.0 in the CoNLL-2012 layout: `*.gold_conll` files, with entities as brackets."""

import re
from dataclasses import replace
from pathlib import Path

from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Document, Sentence, Span

_WORD, _ENTITY = 3, 10
_BRACKETS = re.compile(r"(?:\(([^()*]+))?\*?(\))?")
_ESCAPES = {
    "/.": ".",
    "/?": "?",
    "/-": "-",
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}


def matches(source: Source) -> bool:
    return bool(re.match(r"\s*#begin document \(.*\n\s*(\S+[ \t]+){10}[(*]", source.text[:5000]))


def files_in(paths: list[Path]) -> list[Path]:
    """A tree's gold files, without its automatic parses, and only English if it has that."""
    gold = [path for path in paths if path.name.removesuffix(".gz").endswith("gold_conll")]
    return [path for path in gold if "english" in path.parts] or gold


def read(source: Source) -> Contents:
    parts: list[list[Sentence]] = [[]]
    rows: list[tuple[int, list[str]]] = []
    for number, text in [*source.lines, (0, "")]:
        if text.strip() and not text.startswith("#"):
            rows.append((number, text.split()))
            continue
        if rows and rows[0][1][0].startswith("pt/"):
            source.note("the pt genre has no entity labels, and was left out")
        elif rows:
            parts[-1].append(_read_sentence(source, rows))
        rows = []
        if text.startswith("#begin document"):
            parts.append([])
    documents = [Document.from_sentences(sentences) for sentences in parts if sentences]
    return Contents(documents, word_column=_WORD + 1, tag_column=_ENTITY + 1)


def _read_sentence(source: Source, rows: list[tuple[int, list[str]]]) -> Sentence:
    words, spans = [], []
    opened: Span | None = None
    for position, (line, cells) in enumerate(rows):
        found = _BRACKETS.fullmatch(cells[_ENTITY]) if len(cells) > _ENTITY else None
        if found is None:
            raise source.error(line, "column 11 should hold an entity bracket, such as (ORG* or *")
        if cells[_WORD] == "[WORD]":
            raise source.error(line, "this is a skeleton: its words come from the LDC's release")
        words.append(_ESCAPES.get(cells[_WORD], cells[_WORD]))
        if found[1] and opened or found[2] and not (found[1] or opened):
            raise source.error(
                line, f"the bracket {quote(found[0])} opens inside another, or closes none"
            )
        if found[1]:
            opened = Span(position, position + 1, found[1])
        if found[2] and opened:
            spans.append(replace(opened, end=position + 1))
            opened = None
    if opened:
        raise source.error(rows[opened.start][0], f"the bracket ({opened.label}* is never closed")
    return Sentence(tuple(words), tuple(spans), line=rows[0][0])
