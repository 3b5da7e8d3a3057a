"""spaCy's `.spacy`: a DocBin. A token whose entity tag is missing is unknown, as `?` is."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from typing import Any

from astral_allennlp.corpus.parsing.character_spans import assemble
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.schemes import UNKNOWN, decode
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.spacy_import import import_spacy
from astral_allennlp.text.tokeniser import Tokeniser

#: Where spaCy's span categoriser keeps its spans, which may overlap.
_SPAN_GROUP = "sc"


def matches(source: Source) -> bool:
    # The header that zlib writes at its default level. It is not valid UTF-8.
    return source.head.startswith(b"x\x9c")


def read(source: Source) -> Contents:
    source.by_record = True
    source.decompress(source.content)
    spacy = import_spacy()
    try:  # a Doc looks its strings up only as they are asked for, so damage can show late
        docs = spacy.tokens.DocBin().from_bytes(source.content).get_docs(spacy.vocab.Vocab())
        return _read_docs(source, list(docs))
    except AstralError:
        raise
    except Exception as error:  # spaCy checks nothing, so it may fail in any way
        raise source.error(None, "this is not a spaCy DocBin, or it is damaged") from error


def _read_docs(source: Source, docs: Sequence[Any]) -> Contents:
    group = str(source.options.tag_column or _SPAN_GROUP)
    if docs and not any(doc.has_annotation("ENT_IOB") or group in doc.spans for doc in docs):
        raise source.error(
            None,
            f"no Doc has entity labels in `doc.ents` or `doc.spans[{group!r}]`; "
            "the `tag_column` option (--tag-column) names another span group",
        )
    documents = []
    for number, doc in enumerate(docs, 1):
        if doc.text.strip():
            documents.append(_read_doc(source, number, doc, group))
        else:
            source.warn(number, "records with no words were left out")
    return Contents(documents)


def write(documents: Sequence[Document], scheme: str) -> bytes:
    spacy = import_spacy()
    vocab = spacy.vocab.Vocab()
    docs = spacy.tokens.DocBin(attrs=["ENT_IOB", "ENT_TYPE", "SENT_START"])
    has_nested = any(sentence.nested for d in documents for sentence in d.sentences)
    for document in documents:
        docs.add(_write_doc(spacy.tokens, vocab, document, has_nested))
    return docs.to_bytes()


def _read_doc(source: Source, number: int, doc: Any, group: str) -> Document:
    text = doc.text
    offsets: list[tuple[int, int]] = []
    tags, sentence_starts = [], []
    opens_sentence, opens_entity = True, False
    for token in doc:
        # spaCy makes tokens of spare whitespace; what one opens passes to the next word.
        opens_sentence |= bool(token.is_sent_start)
        opens_entity |= token.ent_iob_ == "B"
        if token.text.isspace():
            continue
        sentence_starts += [len(offsets)] if opens_sentence else []
        offsets.append((token.idx, token.idx + len(token)))
        if token.ent_type_:
            tags.append(f"{'B' if opens_entity else 'I'}-{token.ent_type_}")
        else:
            tags.append("O" if token.ent_iob_ else UNKNOWN)
        opens_sentence = opens_entity = False
    if not doc.has_annotation("SENT_START", require_complete=True) and len(sentence_starts) == 1:
        sentence_starts = Tokeniser().find_sentences(text, offsets)
    spans = list(decode(tags))
    unknown = {position for position, tag in enumerate(tags) if tag == UNKNOWN}
    marked = doc.ents
    # The group takes the place of `doc.ents` if it was asked for, or holds all that they hold.
    extents = {(span.start, span.end, span.label) for span in doc.spans.get(group, ())}
    has_all = all((span.start, span.end, span.label) in extents for span in doc.ents)
    if group in doc.spans and (has_all or source.options.tag_column):
        marked, starts = doc.spans[group], [start for start, _ in offsets]
        word_at = partial(bisect_left, starts)
        spans = [Span(word_at(s.start_char), word_at(s.end_char), s.label_) for s in marked]
        unknown = unknown if doc.has_annotation("ENT_IOB") else set()
        unknown |= {i for span in spans if not span.label for i in range(span.start, span.end)}
        spans = [span for span in spans if span.start < span.end and span.label]
        unknown -= {i for span in spans for i in range(span.start, span.end)}
    if len(spans) < len(marked):
        source.warn(number, "spans that cover no word or have no label were left out")
    return assemble(text, offsets, sentence_starts, spans, number, unknown)


def _write_doc(tokens: Any, vocab: Any, document: Document, with_group: bool) -> Any:
    words: list[str] = []
    spaces: list[bool] = []
    sentence_starts: set[int] = set()
    entities, nested, unknown = [], [], []

    def add_gap(gap: str) -> None:
        if words and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        words.extend([gap] if gap else [])
        spaces.extend([False] if gap else [])

    position = 0
    for sentence in document.sentences:
        places = []
        for word, (start, end) in zip(sentence.words, sentence.offsets, strict=True):
            add_gap(document.text[position:start])
            places.append(len(words))
            words.append(word)
            spaces.append(False)
            position = end
        sentence_starts.add(places[0] if sentence_starts else 0)
        entities += [(places[s.start], places[s.end - 1] + 1, s.label) for s in sentence.spans]
        nested += [(places[s.start], places[s.end - 1] + 1, s.label) for s in sentence.nested]
        unknown += [places[i] for i in sentence.unknown]
    add_gap(document.text[position:])

    starts = [i in sentence_starts for i in range(len(words))]
    doc = tokens.Doc(vocab, words=words, spaces=spaces, sent_starts=starts)
    doc.set_ents(
        [tokens.Span(doc, *e) for e in entities], missing=[doc[i : i + 1] for i in unknown]
    )
    if with_group:
        doc.spans[_SPAN_GROUP] = [tokens.Span(doc, *span) for span in entities + nested]
    return doc
