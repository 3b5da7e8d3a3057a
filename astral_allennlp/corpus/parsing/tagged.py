"""Builds documents from words that have a tag each, which is how most formats hold labels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from astral_allennlp.corpus import schemes
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.parsing.spellings import usual_spellings
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.tokeniser import are_characters

#: The type of an entity whose tags are a bare B and I.
UNTYPED = "ENTITY"

_PREFIXED = re.compile(r"([BIESLUM])(?:[-_](\S.*))?", re.IGNORECASE)
_SUFFIXED = re.compile(r"(\S+)[-_]([BIESLUM])", re.IGNORECASE)
_BARE = re.compile(r"[^\W\d_][\w./:-]+")
_SEVERAL = re.compile(r"[,;|+\s]'?([BIESLUM]-|O'?($|[\s,\]]))")
_POSITIONED = re.compile(r"(.\D?)(\d+)", re.DOTALL)
_LANGUAGE_PREFIX = re.compile(r"([a-z]{2,3}(-[a-z]+){0,2}|simple):")
# What corpora that have no `O` call the tag of words outside any entity, in upper case.
_OUTSIDE_NAMES = {"O", "0", "OTHER", "OTHERS", "NONE", "OUT", "OUTSIDE", "NULL", "NIL", "-", "_"}
# What a layer of nested entities may hold where it has none.
_NO_TAG = ("", "_", "-")


@dataclass
class TaggedSentence:
    """A sentence as its file spells it, with the line of each word."""

    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    #: For each word, its tags in the columns of nested entities. Empty if the file has none.
    nested_tags: list[Sequence[str]] = field(default_factory=list)

    def add(self, word: str, tag: str, line: int, nested_tags: Sequence[str] = ()) -> None:
        self.words.append(word)
        self.tags.append(tag)
        self.lines.append(line)
        if nested_tags:
            self.nested_tags.append(nested_tags)


@lru_cache(maxsize=4096)
def normalise_tag(cell: str) -> str | None:
    """`B-PER` for `b_PER` and the like. None if the cell is not O, `?` or a tag with a prefix."""
    cell = cell.strip()
    if cell in ("O", "o", "?"):
        return cell.upper()
    found = _PREFIXED.fullmatch(cell)
    return f"{found[1].upper()}-{found[2] or UNTYPED}" if found else None


def prefix_first(cell: str) -> str:
    """`B-PER` for `PER-B`. Anything else is left as it is."""
    found = None if normalise_tag(cell) else _SUFFIXED.fullmatch(cell.strip())
    return f"{found[2].upper()}-{found[1]}" if found else cell


def is_clear_tag(cell: str) -> bool:
    """O, or a prefix with a type: a tag that could hardly be a word or a column's name."""
    return cell == "O" or len(cell) > 2 and cell[1] in "-_" and normalise_tag(cell) is not None


def is_one_tag(cell: str) -> bool:
    """A clear tag, and not a sentence's tags, which look like one whose type has spaces."""
    return is_clear_tag(cell) and not _SEVERAL.search(cell)


def may_be_outside(source: Source, cell: str) -> bool:
    """Whether the cell is O, one of its usual substitutes, or the `outside` option."""
    return cell.strip().upper() in _OUTSIDE_NAMES or cell.strip() == source.options.outside


def read_tagged(source: Source, documents: Sequence[Sequence[TaggedSentence]]) -> Contents:
    """Checks the tags, recognises their scheme, and counts what had to be repaired."""
    sentences = [sentence for document in documents for sentence in document]
    _refuse_classified_texts(source, sentences)
    _normalise_tags(source, sentences)
    _strip_language_prefixes(source, sentences)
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
    for i in schemes.ill_formed(tagged.tags, sentence, scheme) if sentence.spans else ():
        source.warn(
            tagged.lines[i],
            f"tags that break the {scheme} scheme were read as conlleval reads them",
            quote(" ".join(tagged.tags[max(i - 1, 0) : i + 2])),
        )
    if tagged.nested_tags:
        for position, (line, tags) in enumerate(zip(tagged.lines, tagged.nested_tags, strict=True)):
            if schemes.UNKNOWN in tags and position not in sentence.unknown:
                source.warn(
                    line, "only the outer layer can hold a ?, so an inner one was read as O"
                )
        layers = zip(*tagged.nested_tags, strict=True)
        nested = [span for tags in layers for span in schemes.decode(tags)]
        layered = sentence.with_spans([*sentence.spans, *nested])
        # `open_tags` describes the first layer's spans, so it holds only if they are outermost.
        sentence = layered if layered.spans == sentence.spans else replace(layered, open_tags=())
    return replace(sentence, line=tagged.lines[0])


def _refuse_classified_texts(source: Source, sentences: Sequence[TaggedSentence]) -> None:
    """`It was fine,positive` has the shape of a word and its tag, and holds no entity."""
    words = [word for sentence in sentences for word in sentence.words]
    texts = [word for word in words if " " in word.strip()]
    tags = {tag for sentence in sentences for tag in sentence.tags}
    if 2 * len(texts) > len(words) and not any(map(is_clear_tag, tags)):
        raise source.error(
            sentences[0].lines[0],
            f"each row has a whole text and one label, as {quote(texts[0])} does, so this is data "
            "for classifying texts; a tagger needs a tag for each word, or spans",
        )


def _normalise_tags(source: Source, sentences: Sequence[TaggedSentence]) -> None:
    """Rewrites every tag as O, `?` or `B-PER`, looking at each distinct spelling once."""
    first_lines: dict[str, int] = {}
    for sentence in sentences:
        for tag, line in zip(sentence.tags, sentence.lines, strict=True):
            first_lines.setdefault(tag, line)
        for tags, line in zip(sentence.nested_tags, sentence.lines, strict=False):
            first_lines |= {t: line for t in tags if t not in first_lines and t not in _NO_TAG}
    names = {cell: _look_up_number(source, cell.strip(), n) for cell, n in first_lines.items()}
    outside = source.options.outside or _find_outside(source, sentences, names)
    names |= {cell: "O" for cell, name in names.items() if outside in (cell.strip(), name)}

    typed = [name for name in names.values() if normalise_tag(name) not in ("O", "?")]
    prefixed = any(map(normalise_tag, typed))
    suffixed = [name for name in typed if prefix_first(name) != name]
    if not prefixed and suffixed and 2 * len(suffixed) >= len(typed):
        source.note("the tags have their prefix last, as in PER-B")
        names, prefixed = {cell: prefix_first(name) for cell, name in names.items()}, True

    normal = {cell: _checked(source, names[cell], n, prefixed) for cell, n in first_lines.items()}
    # This comes before the tags are decoded, so that `B-per I-PER` is one entity.
    types = {cell: tag[2:] for cell, tag in normal.items() if tag[2:]}
    placed = (pair for s in sentences for pair in zip(s.lines, s.tags, strict=True))
    usual = usual_spellings(source, ((line, types[cell]) for line, cell in placed if cell in types))
    normal = {cell: tag[:2] + usual.get(tag[2:], tag[2:]) for cell, tag in normal.items()}
    for sentence in sentences:
        sentence.tags = [normal[tag] for tag in sentence.tags]
        sentence.nested_tags = [[normal.get(t, "O") for t in tags] for tags in sentence.nested_tags]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{1,9}", cell))


def _look_up_number(source: Source, cell: str, line: int) -> str:
    labels = source.options.labels
    if not labels or not _is_number(cell):
        return cell
    if not 0 <= int(cell) < len(labels):
        raise source.error(line, f"tag {cell} is not among the {len(labels)} `labels` given")
    return labels[int(cell)]


def _find_outside(
    source: Source, sentences: Sequence[TaggedSentence], names: dict[str, str]
) -> str | None:
    """The tag that stands for O, in a file that has no O."""
    if {"O", "o"} & set(names.values()) or all(map(_is_number, names.values())):
        return None
    counts = Counter(names[tag] for sentence in sentences for tag in sentence.tags)
    for name, _ in counts.most_common():
        if may_be_outside(source, name):
            source.note(
                f"there is no tag O, so {quote(name)} was read as outside any entity; "
                "the `outside` option (--outside) names another"
            )
            return name
    commonest, count = counts.most_common(1)[0]
    if len(counts) > 1 and 2 * count > counts.total() and not normalise_tag(commonest):
        raise source.error(
            sentences[0].lines[0],
            f"there is no tag O; if {quote(commonest)} marks the words outside any entity, name it "
            "with the `outside` option (--outside). If every word is in one, give --outside O",
        )
    return None


def _checked(source: Source, cell: str, line: int, prefixed: bool) -> str:
    """The cell as a tag. `prefixed` says whether the file's other tags have prefixes."""
    if _is_number(cell) and not prefixed:
        raise source.error(
            line,
            "the tags are numbers; say what they stand for with the `labels` option, "
            "such as --labels O,B-PER,I-PER (for `allennlp train`, ASTRAL_LABELS)",
        )
    if _SEVERAL.search(cell):
        raise source.error(line, f"{quote(cell)} is several tags; expected one tag for one word")
    if tag := normalise_tag(cell):
        return tag
    if not prefixed and _BARE.fullmatch(cell) and cell[1] != "-":
        return f"I-{cell}"
    if not cell:
        raise source.error(line, "the tag is missing; expected O, ? or a tag such as B-PER")
    raise source.error(
        line,
        f"{quote(cell)} is not a tag; expected the letter O, ? or a tag such as B-PER. "
        "If it marks words outside any entity, name it with the `outside` option (--outside)",
    )


def _strip_language_prefixes(source: Source, sentences: Sequence[TaggedSentence]) -> None:
    """WikiANN puts the sentence's language before every word: `en:Ana`."""
    prefixes = []
    for sentence in sentences:
        found = _LANGUAGE_PREFIX.match(sentence.words[0])
        if not found or not all(word.startswith(found[0]) for word in sentence.words):
            return
        prefixes.append(found[0])
    for sentence, prefix in zip(sentences, prefixes, strict=True):
        source.note(f"each word begins with its language, {quote(prefix)}; that was removed")
        sentence.words = [word.removeprefix(prefix) for word in sentence.words]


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
