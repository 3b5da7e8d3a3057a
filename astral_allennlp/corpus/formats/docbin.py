"""spaCy's `.spacy`: a DocBin. A token whose entity tag is missing is unknown, as `?` is."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from astral_allennlp.corpus.character_spans import assemble
from astral_allennlp.corpus.contents import Contents
from astral_allennlp.corpus.schemes import UNKNOWN, decode
from astral_allennlp.corpus.source import Source
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document
from astral_allennlp.text.spacy_import import import_spacy
from astral_allennlp.text.tokeniser import Tokeniser


def matches(source: Source) -> bool:
    # The header that zlib writes at its default level. It is not valid UTF-8.
    return source.content.startswith(b"x\x9c")


def read(source: Source) -> Contents:
    source.by_record = True
    source.expand(source.content)
    spacy = import_spacy()
    try:  # a Doc looks its strings up only as they are asked for, so damage can show late
        docs = spacy.tokens.DocBin().from_bytes(source.content).get_docs(spacy.vocab.Vocab())
        return _read_docs(source, list(docs))
    except AstralError:
        raise
    except Exception as error:  # spaCy checks nothing, so it may fail in any way
        raise source.error(None, "this is not a spaCy DocBin, or it is damaged") from error


def _read_docs(source: Source, docs: Sequence[Any]) -> Contents:
    if docs and not any(doc.has_annotation("ENT_IOB") for doc in docs):
        raise source.error(None, "no Doc has entity labels; they are read from `doc.ents`")
    documents = []
    for number, doc in enumerate(docs, 1):
        if doc.text.strip():
            documents.append(_read_doc(source, number, doc))
        else:
            source.warn(number, "records with no words were left out")
    return Contents(documents)


def write(documents: Sequence[Document]) -> bytes:
    spacy = import_spacy()
    vocab = spacy.vocab.Vocab()
    docs = spacy.tokens.DocBin(attrs=["ENT_IOB", "ENT_TYPE", "SENT_START"])
    for document in documents:
        docs.add(_write_doc(spacy.tokens, vocab, document))
    return docs.to_bytes()


def _read_doc(source: Source, number: int, doc: Any) -> Document:
    text = doc.text
    offsets: list[tuple[int, int]] = []
    tags, firsts = [], []
    opens_sentence, opens_entity = True, False
    for token in doc:
        # spaCy makes tokens of spare whitespace; what one opens passes to the next word.
        opens_sentence |= bool(token.is_sent_start)
        opens_entity |= token.ent_iob_ == "B"
        if token.text.isspace():
            continue
        firsts += [len(offsets)] if opens_sentence else []
        offsets.append((token.idx, token.idx + len(token)))
        if token.ent_type_:
            tags.append(f"{'B' if opens_entity else 'I'}-{token.ent_type_}")
        else:
            tags.append("O" if token.ent_iob_ else UNKNOWN)
        opens_sentence = opens_entity = False
    if not doc.has_annotation("SENT_START", require_complete=True) and len(firsts) == 1:
        firsts = Tokeniser().find_sentences(text, offsets)
    if len(spans := decode(tags)) < len(doc.ents):
        source.warn(number, "spans that cover no word were left out")

    plain = assemble(text, offsets, firsts, spans, number).sentences
    edges = pairwise(accumulate((len(sentence.words) for sentence in plain), initial=0))
    sentences = (
        replace(each, unknown=frozenset(i - a for i in range(a, b) if tags[i] == UNKNOWN))
        for each, (a, b) in zip(plain, edges, strict=True)
    )
    return Document(text, tuple(sentences))


def _write_doc(tokens: Any, vocab: Any, document: Document) -> Any:
    words: list[str] = []
    spaces: list[bool] = []
    firsts: set[int] = set()
    entities, unknown = [], []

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
        firsts.add(places[0] if firsts else 0)
        entities += [(places[s.start], places[s.end - 1] + 1, s.label) for s in sentence.spans]
        unknown += [places[i] for i in sentence.unknown]
    add_gap(document.text[position:])

    starts = [i in firsts for i in range(len(words))]
    doc = tokens.Doc(vocab, words=words, spaces=spaces, sent_starts=starts)
    doc.set_ents(
        [tokens.Span(doc, *e) for e in entities], missing=[doc[i : i + 1] for i in unknown]
    )
    return doc
