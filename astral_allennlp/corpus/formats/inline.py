"""Text with its entities marked as `astral show` prints them: `[Bank of [Peru]LOC]ORG closed`.

Each line is a text, unless an entity runs on into the next.
"""

from collections.abc import Iterator

import regex

from astral_allennlp.corpus.parsing.annotated import read_annotated
from astral_allennlp.corpus.parsing.offsets import AnnotatedText
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.parsing.tagged import is_clear_tag
from astral_allennlp.corpus.records import from_json
from astral_allennlp.errors import quote
from astral_allennlp.sources.text_files import plain_suffix
from astral_allennlp.text.document import Span

_LABEL = regex.compile(
    r"""(?x)
    \p{Lu}[\p{Lu}\d_]+ (?:[-./]\p{Lu}[\p{Lu}\d_]+)*   # PER.NAM, but only LOC of `LOC-based`
    | (?<!\[\p{L}\])                                  # in `[T]he`, a quotation changes a letter
      (?: \p{Lu}[\p{Lu}\p{Ll}\d_]* | \p{Ll}[\p{Lu}\p{Ll}\d_]* (?:-\p{Ll}+)* )
    """
)
_MARK = regex.compile(rf"\S\](?:{_LABEL.pattern})", regex.VERBOSE)
_BRACKET_OR_LINE_END = regex.compile(rf"\[|\](?P<label>{_LABEL.pattern})?|\n", regex.VERBOSE)
_SPACED_LABEL = regex.compile(r"\][ :]+([\w-]+)")


def matches(source: Source) -> bool:
    if plain_suffix(source.path) in (".csv", ".tsv") or from_json.matches(source):
        return False
    lines = source.first_lines
    marked = sum(bool(_MARK.search(line[:10_000])) for line in lines)
    # In a column file, a word may happen to look like a mark.
    tagged = sum(is_clear_tag(regex.split(r"[\s,;|]", line.strip()[-200:])[-1]) for line in lines)
    return 10 * marked >= len(lines) > 4 * tagged


def read(source: Source) -> Contents:
    texts = list(_texts(source))
    labels = {span.label for text in texts for span in text.spans}
    for text in texts:
        for found in _SPACED_LABEL.finditer(text.text):
            if found[1] in labels:
                cause = f"put the type right after its bracket, as in [name]{found[1]}"
                raise source.error(text.line, f"{quote(found[0])} is not a mark; {cause}")
    return read_annotated(source, texts, fixed=True)


def _texts(source: Source) -> Iterator[AnnotatedText]:
    marked = source.text + "\n"
    pairs = _pair_brackets(source, marked)
    closers = {closer.start() for closer in pairs.values()}
    line = first_line = 1
    pieces: list[str] = []
    spans: list[Span] = []
    starts: list[int] = []  # of the entities that are open, in the text without its marks
    position = length = 0
    for found in _BRACKET_OR_LINE_END.finditer(marked):
        line += found[0] == "\n"
        ends_text = found[0] == "\n" and not starts
        if not (ends_text or found.start() in pairs or found.start() in closers):
            continue
        pieces.append(marked[position : found.start()])
        position, length = found.end(), length + len(pieces[-1])
        if found[0] == "[":
            starts.append(length)
        elif not ends_text:
            spans.append(Span(starts.pop(), length, found["label"]))
        else:
            if (text := "".join(pieces)).strip():
                yield AnnotatedText(first_line, text, spans)
            pieces, spans, length, first_line = [], [], 0, line


def _pair_brackets(source: Source, marked: str) -> dict[int, regex.Match[str]]:
    """By the offset of each entity's opening bracket, its closing one. Other brackets are text."""
    pairs: dict[int, regex.Match[str]] = {}
    opened: list[int] = []
    for found in _BRACKET_OR_LINE_END.finditer(marked):
        if found[0] == "[":
            opened.append(found.start())
        elif found[0] == "\n":
            opened = [] if marked.startswith("\n", found.end()) else opened
        elif opened:
            start = opened.pop()
            pairs |= {start: found} if found["label"] else {}
        elif found["label"]:
            line = marked.count("\n", 0, found.start()) + 1
            raise source.error(line, f"{quote(found[0])} ends an entity that no [ begins")
    return pairs
