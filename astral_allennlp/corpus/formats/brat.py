"""brat's standoff format: the text in `a.txt`, and its annotations in `a.ann`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from astral_allennlp.corpus.parsing.annotated import read_annotated
from astral_allennlp.corpus.parsing.offsets import AnnotatedText
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Span

_OFFSETS = r"[0-9]{1,18} +[0-9]{1,18}"
_ENTITY = re.compile(rf"T\w*[\t ]+(\S+)[\t ]+({_OFFSETS}(?: *; *{_OFFSETS})*)(?:[\t ](.*))?")
# Events, relations, attributes, normalisations, equivalences and notes.
_OTHER_KINDS = re.compile(r"[ERAMN]\w*\s|[*#]")


def matches(source: Source) -> bool:
    is_text = source.path.suffix == ".txt" and source.path.with_suffix(".ann").is_file()
    if is_text or source.path.suffix == ".ann" and source.path.with_suffix(".txt").is_file():
        return True
    return any("\t" in line and _ENTITY.fullmatch(line) for line in source.first_lines[:1])


def sort_files(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """A folder's files to read, with each pair once, and its texts that have no `.ann` file."""
    annotations = {path for path in paths if path.suffix == ".ann"}
    folders = {path.parent for path in annotations}
    to_read, unannotated = [], []
    for path in paths:
        if path.parent in folders and path.suffix == ".txt":
            unannotated += [] if path.with_suffix(".ann") in annotations else [path]
        elif not (annotations and path.suffix == ".conf"):
            to_read.append(path)
    return to_read, unannotated


def read(source: Source) -> Contents:
    text_path = source.path.with_suffix(".txt")
    annotations = source
    if source.path == text_path:
        annotations = Source(source.path.with_suffix(".ann"), source.options)
    for path in (text_path, annotations.path):
        if not path.is_file():
            raise source.error(None, f"brat needs a .txt and an .ann file, and {path} is missing")
    text = Source(text_path, source.options).exact_text

    spans, quotes = [], {}
    for number, line in annotations.lines:
        if found := _ENTITY.fullmatch(line.strip()):
            own = list(_fragments(text, found[1], found[2]))
            if len(own) > 1:
                cause = "the words of a discontinuous entity were read as unknown"
                source.warn(number, cause, quote(found[3]))
                own = [replace(part, label=UNKNOWN) for part in own]
            elif found[3] and found[3].strip():
                quotes[own[0]] = found[3].strip()
            spans += own
        elif _OTHER_KINDS.match(line):
            source.note("only entities are read, not relations, events, attributes or notes")
        elif line.strip():
            cause = f"{quote(line)} is not an annotation such as 'T1\\tPER 0 3\\tAna'"
            raise annotations.error(number, cause)
    fields = {"id": source.path.stem}
    return read_annotated(source, [AnnotatedText(1, text, spans, quotes, fields=fields)])


def _fragments(text: str, label: str, offsets: str) -> Iterator[Span]:
    """An entity's parts. brat cuts one at each line break, and those parts are joined again."""
    (start, end), *rest = sorted(tuple(map(int, pair.split())) for pair in offsets.split(";"))
    for next_start, next_end in rest:
        if text[end:next_start].strip():
            yield Span(start, end, label)
            start = next_start
        end = max(end, next_end)
    yield Span(start, end, label)
