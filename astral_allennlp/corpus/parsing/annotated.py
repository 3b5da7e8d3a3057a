"""Builds documents from raw text with spans, which is how annotation tools hold labels."""

from collections.abc import Sequence
from dataclasses import replace

from astral_allennlp.corpus.parsing.character_spans import align
from astral_allennlp.corpus.parsing.offsets import CHARACTERS, AnnotatedText, Convention, resolve
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.messages import progress
from astral_allennlp.text.document import Sentence
from astral_allennlp.text.tokeniser import Tokeniser


def read_annotated(
    source: Source,
    texts: Sequence[AnnotatedText],
    usual: Convention = CHARACTERS,
    predicted: bool = False,
    fixed: bool = False,
) -> Contents:
    """Splits each text into words and sentences. `usual` and `fixed` are those of `resolve`."""
    tokeniser = Tokeniser(source.options.language or Tokeniser.language)
    documents = []
    resolved = zip(texts, resolve(source, texts, usual, fixed), strict=True)
    for each, spans in progress("tokenising", "texts", resolved, total=len(texts)):
        words = tokeniser.find_words(each.text)
        if not words:
            source.warn(each.line, "records with no words were left out")
            continue
        sentence_starts = tokeniser.find_sentences(each.text, words)
        document = align(source, each.line, each.text, spans, words, sentence_starts)
        if each.partial:
            document = replace(document, sentences=tuple(map(_partial, document.sentences)))
        documents.append(replace(document, fields=each.fields, predicted=predicted))
    return Contents(documents, tokeniser=tokeniser)


def _partial(sentence: Sentence) -> Sentence:
    known = {i for span in sentence.all_spans for i in range(span.start, span.end)}
    return replace(sentence, unknown=frozenset(range(len(sentence.words))) - known)
