"""From words with a tag each, as most formats hold them, to documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from astral_allennlp.corpus import schemes
from astral_allennlp.corpus.contents import Contents
from astral_allennlp.corpus.source import Source, quote
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.tokeniser import are_characters

#: The type of an entity whose tags are a bare B and I.
UNTYPED = "ENTITY"

_PREFIXED = re.compile(r"([BIESLUM])(?:[-_](\S.*))?", re.IGNORECASE)
_SUFFIXED = re.compile(r"(\S+)[-_]([BIESLUM])", re.IGNORECASE)
_BARE = re.compile(r"[^\W\d_][\w./:-]+")
_SEVERAL = re.compile(r"[,;|+\s]'?([BIESLUM]-|O'?($|[\s,\]]))")
_POSITIONED = re.compile(r"(.\D?)(\d+)", re.DOTALL)


@dataclass
class TaggedSentence:
    """A sentence as its file spells it, with the line of each word."""

    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def add(self, word: str, tag: str, line: int) -> None:
        self.words.append(word)
        self.tags.append(tag)
        self.lines.append(line)


@lru_cache(maxsize=4096)
def tidy_tag(cell: str) -> str | None:
    """`B-PER` for `b_PER` and the like; None for what is not a tag with a prefix, O or `?`."""
    cell = cell.strip()
    if cell in ("O", "o", "?"):
        return cell.upper()
    found = _PREFIXED.fullmatch(cell)
    return f"{found[1].upper()}-{found[2] or UNTYPED}" if found else None


def prefix_first(cell: str) -> str:
    """`B-PER` for `PER-B`. Anything else is left as it is."""
    found = None if tidy_tag(cell) else _SUFFIXED.fullmatch(cell.strip())
    return f"{found[2].upper()}-{found[1]}" if found else cell


def is_plain_tag(cell: str) -> bool:
    """O, or a prefix with a type: a tag that could hardly be a word or a column's name."""
    return cell == "O" or len(cell) > 2 and cell[1] in "-_" and tidy_tag(cell) is not None


def read_tagged(source: Source, documents: Sequence[Sequence[TaggedSentence]]) -> Contents:
    """Checks the tags, recognises their scheme, and counts what had to be repaired."""
    sentences = [sentence for document in documents for sentence in document]
    _tidy_tags(source, sentences)
    _strip_positions(source, sentences)
    scheme = schemes.recognise(sentence.tags for sentence in sentences)
    words = [word for sentence in sentences for word in sentence.words]
    separator = "" if are_characters(words) else " "
    built = [
        Document.from_sentences((_read(source, each, scheme) for each in document), separator)
        for document in documents
    ]
    return Contents(built, scheme)


def _read(source: Source, tagged: TaggedSentence, scheme: str) -> Sentence:
    sentence = schemes.read_tags(tagged.words, tagged.tags, scheme)
    for i in schemes.ill_formed(tagged.tags, sentence, scheme):
        source.warn(
            tagged.lines[i],
            f"tags that break the {scheme} scheme were read as conlleval reads them",
            quote(" ".join(tagged.tags[max(i - 1, 0) : i + 2])),
        )
    return replace(sentence, line=tagged.lines[0])


def _tidy_tags(source: Source, sentences: Sequence[TaggedSentence]) -> None:
    first_lines: dict[str, int] = {}
    for sentence in sentences:
        for tag, line in zip(sentence.tags, sentence.lines, strict=True):
            first_lines.setdefault(tag, line)
    prefixed = any(tidy_tag(tag) not in (None, "O", "?") for tag in first_lines)
    spellings = {tag: tag for tag in first_lines}
    typed = [tag for tag in first_lines if tidy_tag(tag) not in ("O", "?")]
    turned = {tag: prefix_first(tag) for tag in typed if prefix_first(tag) != tag}
    if not prefixed and turned and 2 * len(turned) >= len(typed):
        source.note("the tags have their prefix last, as in PER-B")
        spellings, prefixed = spellings | turned, True
    tidied = {tag: _tidy(source, spellings[tag], n, prefixed) for tag, n in first_lines.items()}
    for sentence in sentences:
        sentence.tags = [tidied[tag] for tag in sentence.tags]


def _tidy(source: Source, cell: str, line: int, prefixed: bool) -> str:
    cell = cell.strip()
    if cell == source.options.outside:
        return schemes.OUTSIDE
    labels = source.options.labels
    if re.fullmatch(r"-?[0-9]{1,9}", cell) and (labels or not prefixed):
        if not labels:
            raise source.error(
                line,
                "the tags are numbers; say what they stand for with the `labels` option, "
                "such as --labels O,B-PER,I-PER (in training, ASTRAL_LABELS)",
            )
        if not 0 <= int(cell) < len(labels):
            raise source.error(line, f"tag {cell} is not among the {len(labels)} `labels` given")
        cell = labels[int(cell)]
    if _SEVERAL.search(cell):
        raise source.error(line, f"{quote(cell)} is several tags; expected one tag for one word")
    if tag := tidy_tag(cell):
        return tag
    if not prefixed and _BARE.fullmatch(cell) and cell[1] != "-":
        return f"I-{cell}"
    cause = f"{quote(cell)} is not a tag" if cell else "the tag is missing"
    raise source.error(line, f"{cause}; expected the letter O, ? or a tag such as B-PER")


def _strip_positions(source: Source, sentences: Sequence[TaggedSentence]) -> None:
    """Weibo's files follow each character with its position in its word: `310` is 3 at 10."""
    stripped = []
    for sentence in sentences:
        found = [match for word in sentence.words if (match := _POSITIONED.fullmatch(word))]
        if len(found) < len(sentence.words):
            return
        stripped.append([match[1] for match in found])
    if are_characters([word for words in stripped for word in words]):
        source.note("each character is followed by its position in a word; it was removed")
        for sentence, words in zip(sentences, stripped, strict=True):
            sentence.words = words
