"""CoNLL-U, with entities in the `MISC` column: as tags, or as CorefUD's `Entity=` brackets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.parsing.tagged import TaggedSentence, is_clear_tag, read_tagged
from astral_allennlp.corpus.schemes import OUTSIDE, UNKNOWN, write_tags
from astral_allennlp.errors import AstralError, quote
from astral_allennlp.text.document import Document, Sentence, Span, place_words

_WIDTH = 10
_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_ENTITY_KEY = re.compile(r"[\t|](ner|ne|name|ner_tag|entity)=([^|\t\n]*)", re.IGNORECASE)
_DECLARED_ATTRIBUTES = re.compile(r"^# *global\.Entity *= *(\S+)", re.MULTILINE)
# An opening bracket with its attributes, which may close at once, or a closing one with its id.
_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)?")


@dataclass
class _Block:
    """One sentence's comments, and its tokens with their lines."""

    comments: list[str] = field(default_factory=list)
    tokens: list[tuple[int, dict[str, Any]]] = field(default_factory=list)


def matches(source: Source) -> bool:
    rows = [line.rstrip().split("\t") for line in source.first_lines[:-1] or source.first_lines]
    rows = [cells for cells in rows if not cells[0].startswith("#")]
    well_formed = [cells for cells in rows if len(cells) == _WIDTH and _ID.fullmatch(cells[0])]
    if 2 * len(well_formed) <= len(rows):
        return False
    # Tags that have a column to themselves make it an ordinary column file.
    if re.fullmatch(r"-?[0-9]+", str(source.options.tag_column)):
        return False
    has_tag_column = any(is_clear_tag(cell) for cells in rows for cell in cells[3:])
    return not has_tag_column or bool(_ENTITY_KEY.search(source.text))


def read(source: Source) -> Contents:
    key, has_brackets = _find_key(source)
    documents: list[list[_Block]] = [[]]
    for block in _blocks(source):
        if any(re.match(r"#\s*newdoc\b", comment) for comment in block.comments):
            documents.append([])
        documents[-1].append(block)
    if len(documents) == 1:
        documents = [[block] for block in documents[0]]
    documents = [blocks for blocks in documents if blocks]
    tagged = [[_tagged(b, None if has_brackets else key) for b in blocks] for blocks in documents]
    contents = read_tagged(source, tagged)

    declared = _DECLARED_ATTRIBUTES.search(source.text)
    attributes = (declared[1] if declared else "eid-etype").lower().split("-")
    built = []
    for document, blocks in zip(contents.documents, documents, strict=True):
        if has_brackets:
            spans = (_bracketed(source, block, key, attributes) for block in blocks)
            pairs = zip(document.sentences, spans, strict=True)
            document = replace(document, sentences=tuple(_with_mentions(*pair) for pair in pairs))
        comments = (comment.partition("=") for block in blocks for comment in block.comments)
        texts = [text.strip() for name, _, text in comments if name[1:].strip() == "text"]
        built.append(place_words(document, " ".join(texts)))
    scheme = None if has_brackets else contents.scheme
    return Contents(built, scheme, word_column=2, tag_column=_WIDTH)


def write(documents: Sequence[Document], scheme: str) -> Iterator[str]:
    for document in documents:
        yield "# newdoc\n"
        for sentence in document.sentences:
            text = document.text[sentence.offsets[0][0] : sentence.offsets[-1][1]]
            yield f"# text = {' '.join(text.split())}\n"
            tags = write_tags(sentence, scheme)
            for number, (word, tag) in enumerate(zip(sentence.words, tags, strict=True), 1):
                if re.search(r"[\t\n\r]", word + tag):
                    raise AstralError(f"CoNLL-U cannot hold {quote(word)}; write .jsonl instead")
                yield "\t".join([str(number), word, *"_" * (_WIDTH - 3), f"NER={tag}\n"])
            yield "\n"


def _find_key(source: Source) -> tuple[str, bool]:
    """The key in `MISC` that holds the entities, in lower case, and whether they are brackets."""
    given = source.options.tag_column
    pattern = re.compile(rf"[\t|]({re.escape(str(given))})=([^|\t\n]*)", re.IGNORECASE)
    matches = (pattern if given else _ENTITY_KEY).finditer(source.text)
    first_values = {found[1].lower(): found[2] for found in reversed(list(matches))}
    if not first_values:
        wanted = quote(given) if given else "NER=, NE=, name= or Entity="
        raise source.error(
            None,
            f"this is CoNLL-U with no entities: its MISC column never has {wanted}. "
            "If they are under another key, name it with the `tag_column` option (--tag-column)",
        )
    key = min(first_values, key=lambda key: not is_clear_tag(first_values[key]))
    return key, first_values[key].startswith("(")


def _blocks(source: Source) -> Iterator[_Block]:
    from conllu.exceptions import ParseException
    from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS, parse_line

    parsers = {name: DEFAULT_FIELD_PARSERS[name] for name in ("id", "misc")}
    parsers |= dict.fromkeys(("xpos", "upos"), lambda cells, i: cells[i])
    block = _Block()
    for number, line in [*source.lines, (0, "")]:
        if not line.strip():
            if any(not _is_empty_node(token) for _, token in block.tokens):
                yield block
                block = _Block()
        elif line.startswith("#"):
            block.comments.append(line)
        else:
            try:
                token = parse_line(line.rstrip(), DEFAULT_FIELDS, parsers)
            except (ParseException, ValueError) as error:
                raise source.error(number, f"{quote(line)} is not a CoNLL-U row") from error
            if len(token) < _WIDTH:
                raise source.error(number, f"{quote(line)} has {len(token)} columns, not 10")
            token["misc"] = {key.lower(): value for key, value in (token["misc"] or {}).items()}
            block.tokens.append((number, token))


def _is_empty_node(token: dict[str, Any]) -> bool:
    return isinstance(token["id"], tuple) and token["id"][1] == "."


def _tagged(block: _Block, key: str | None) -> TaggedSentence:
    """The syntactic words, except where a multi-word token such as "du" has the tag itself."""
    sentence, covered_up_to = TaggedSentence(), 0
    is_only_ranges = all(isinstance(token["id"], tuple) for _, token in block.tokens)
    for line, token in block.tokens:
        tag = token["misc"].get(key)
        if isinstance(token["id"], tuple):
            if _is_empty_node(token) or not (tag or is_only_ranges):
                continue
            covered_up_to = token["id"][2]
        elif token["id"] and token["id"] <= covered_up_to:
            continue
        sentence.add(token["form"], tag or OUTSIDE, line)
    return sentence


def _with_mentions(sentence: Sentence, mentions: Sequence[Span]) -> Sentence:
    """The words of a mention labelled `?` are unknown, unless they are another's too."""
    known = [span for span in mentions if span.label != UNKNOWN]
    unknown = {i for span in mentions for i in range(span.start, span.end)}
    unknown -= {i for span in known for i in range(span.start, span.end)}
    return replace(sentence.with_spans(known), unknown=frozenset(unknown))


def _bracketed(source: Source, block: _Block, key: str, attributes: list[str]) -> list[Span]:
    def attribute(bracket: str, *names: str) -> str:
        values = bracket.split("-")
        found = (v for name, v in zip(attributes, values, strict=False) if name in names)
        return next(found, "")

    spans, position = [], 0
    opened: dict[str, list[tuple[int, str]]] = {}
    for line, token in block.tokens:
        end = position + (not isinstance(token["id"], tuple))
        for opening, closes, closing in _BRACKET.findall(token["misc"].get(key) or ""):
            entity_id = attribute(opening or closing, "eid", "grp") or opening or closing
            if opening:
                label = attribute(opening, "etype", "entity")
                opened.setdefault(entity_id, []).append((position, label))
            if closing and not opened.get(entity_id):
                source.warn(line, "mentions that run over a sentence's end were read as unknown")
                spans.append(Span(0, end, UNKNOWN))
            elif closes or closing:
                start, label = opened[entity_id].pop()
                if label and start < end:
                    spans.append(Span(start, end, label))
                else:
                    source.warn(line, "mentions with no type or no word were read as unknown")
                    spans.append(Span(start, end, UNKNOWN))
        position = end
    if any(opened.values()):
        source.warn(
            block.tokens[0][0],
            "mentions that are not closed in their sentence were read as unknown",
        )
    return spans + [Span(start, position, UNKNOWN) for own in opened.values() for start, _ in own]
