"""Rebuilds a record without what is found in its texts and in each of its other fields."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from more_itertools import flatten, map_reduce

from astral_allennlp.sources.records import TextColumns, texts_of, within_limit
from astral_allennlp.tagging.assembly import assemble, character_entities
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.redaction.fields import BINARY, FieldWalk, Piece
from astral_allennlp.tagging.redaction.findings import Finder, Findings, ModelReading
from astral_allennlp.tagging.redaction.mentions import Mentions
from astral_allennlp.tagging.redaction.pieces import has_words, split_at_joins, without_suffix
from astral_allennlp.tagging.redaction.placeholders import Placeholders
from astral_allennlp.tagging.redaction.replacing import redacted_words, replaced
from astral_allennlp.tagging.results import TaggedColumns, TaggedText
from astral_allennlp.tagging.rules.matching import Rules
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.escapes import with_escapes_read
from astral_allennlp.text.tokeniser import Tokeniser

#: Keys and short values recur from row to row, so this many are remembered, up to this length.
_REMEMBERED, _SHORT = 4096, 100
_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)


class Redactor:
    def __init__(
        self, labels: tuple[str, ...], rules: Rules, tokeniser: Tokeniser, options: TaggingOptions
    ) -> None:
        """It hides the types in `labels`."""
        self._labels, self._tokeniser, self._options = labels, tokeniser, options
        self._finder = Finder(labels, rules, options)
        self._read_short = lru_cache(_REMEMBERED)(self._read)
        self._short_findings: dict[Piece, Findings] = {}

    def texts_in(self, record: Document | TextColumns) -> list[Document]:
        """What the model must read: the record's texts, and then its keys and its other values."""
        # A name must be found however it is spelt, as in `Ana%20Silva`.
        texts = [with_escapes_read(each, self._tokeniser) for each in texts_of(record).values()]
        others = dict.fromkeys(piece.text for piece in self._pieces(record) if has_words(piece))
        read = ((self._read if len(text) > _SHORT else self._read_short)(text) for text in others)
        return [*texts, *flatten(read)]

    def __call__(
        self, record: Document | TextColumns, readings: Sequence[ModelReading]
    ) -> TaggedText | TaggedColumns:
        """`readings` are of its `texts_in`."""
        names = list(texts_of(record))
        texts = dict(zip(names, readings, strict=False))
        others = map_reduce(readings[len(names) :], lambda each: each.document.text)
        in_texts = {
            each.document.text: self._finder.in_text(each.document.text, [each])
            for each in texts.values()
        }
        in_pieces = {
            piece: self._find(piece, others.get(piece.text, ())) for piece in self._pieces(record)
        }
        rewriter = _Rewriter(in_texts, in_pieces, self._options.number_people)
        redacted = {
            name: (each.document, [])
            if self._options.keeps(name)
            else rewriter.document(each.document)
            for name, each in texts.items()
        }
        fields = FieldWalk(rewriter.piece, self._options).through(record.fields, names)
        entities = {name: character_entities(*each) for name, each in redacted.items()}
        if isinstance(record, TextColumns):
            return TaggedColumns(fields, entities, rewriter.hidden)
        document = replace(redacted["text"][0], fields=fields)
        return replace(assemble(document, entities["text"], self._labels), hidden=rewriter.hidden)

    def _pieces(self, record: Document | TextColumns) -> list[Piece]:
        """The distinct keys and values, less any that only repeats one of the record's texts."""
        found: dict[Piece, str] = {}
        texts = texts_of(record)
        walk = FieldWalk(lambda piece: found.setdefault(piece, piece.text), self._options)
        walk.through(record.fields, texts)
        repeats = {each.text for each in texts.values()}
        return [piece for piece in found if piece.role != "string" or piece.text not in repeats]

    def _read(self, text: str) -> list[Document]:
        stem, split = without_suffix(text), split_at_joins(text)
        if split and stem != text and _PLAIN_PATH.fullmatch(stem):
            return [split]  # as prose it is one strange word, which a model takes for a name
        prose = within_limit(self._tokeniser(stem))
        prose = replace(with_escapes_read(prose, self._tokeniser), text=text)
        return [prose, *filter(None, [split])]

    def _find(self, piece: Piece, readings: Sequence[ModelReading]) -> Findings:
        if (found := self._short_findings.get(piece)) is None:
            found = self._finder.in_piece(piece, readings)
            if len(self._short_findings) >= _REMEMBERED:
                self._short_findings.clear()
            if len(piece.text) <= _SHORT:
                self._short_findings[piece] = found
        return found


class _Rewriter:
    """Hides in every part of one record what was found in any."""

    def __init__(
        self, texts: Mapping[str, Findings], pieces: Mapping[Piece, Findings], numbered: bool
    ) -> None:
        #: How many of each type have been hidden.
        self.hidden: Counter[str] = Counter()
        # A column has the same name in every record, whatever that record holds.
        columns = {piece: found for piece, found in pieces.items() if piece.role == "column"}
        self._column_spans = {piece: found.to_hide(None) for piece, found in columns.items()}
        data: dict[Piece | str, Findings] = dict(texts.items())
        data |= {piece: found for piece, found in pieces.items() if piece not in columns}
        mentions = Mentions(flatten(found.to_seek() for found in data.values()))
        self._spans = {part: found.to_hide(mentions) for part, found in data.items()}
        named = flatten(data[part].named(spans) for part, spans in self._spans.items())
        self._placeholders = Placeholders(named, numbered)
        self._new_texts: dict[str, str] = {}

    def document(self, document: Document) -> tuple[Document, list[Span]]:
        """One of the record's texts, with where its placeholders are."""
        hidden = self._spans[document.text]
        text, spans = replaced(document.text, hidden, self._placeholders)
        self.hidden.update(span.label for span in hidden)
        self._new_texts[document.text] = text
        return Document(text, (redacted_words(document, hidden, text, spans),)), spans

    def piece(self, piece: Piece) -> str:
        if piece.role == "column":
            return replaced(piece.text, self._column_spans[piece], lambda _, type: f"[{type}]")[0]
        if piece.role == "binary":
            self.hidden[BINARY] += 1
            return f"[{BINARY}]"
        if piece not in self._spans and piece.text in self._new_texts:
            return self._new_texts[piece.text]
        hidden = self._spans[piece if piece in self._spans else piece.text]
        self.hidden.update(span.label for span in hidden)
        return replaced(piece.text, hidden, self._placeholders)[0]
