"""Finds the markup that can lie inside a name, and which a reader of the text would not see."""

import html
import re
from dataclasses import replace

from astral_allennlp.text.document import Document, Sentence

_REFERENCE = re.compile(r"&#?\w{1,10};")
# The marks that an e-mail puts before each line that it quotes.
_QUOTE_MARGIN = re.compile(r"[\n\r][ \t]*>[ \t>]*")


def with_plain_words(document: Document) -> Document:
    """Fills in the `plain_words` of each sentence that has a character reference or a quoted line.

    >>> from astral_allennlp.text.tokeniser import Tokeniser
    >>> Tokeniser()("Jos&eacute;&nbsp;Paz").sentences[0].plain_words
    ('José', '', 'Paz')
    """
    text = document.text
    margins = {at for margin in _QUOTE_MARGIN.finditer(text) for at in range(*margin.span())}
    if not margins and not _REFERENCE.search(text):
        return document
    return replace(document, sentences=tuple(_plain(each, margins) for each in document.sentences))


def _plain(sentence: Sentence, margins: set[int]) -> Sentence:
    plain = tuple(
        "" if start in margins else _REFERENCE.sub(_decode, word).strip()
        for word, (start, _) in zip(sentence.words, sentence.offsets, strict=True)
    )
    # A model needs at least one word to read.
    is_useful = any(plain) and plain != sentence.words
    return replace(sentence, plain_words=plain) if is_useful else sentence


def _decode(reference: re.Match[str]) -> str:
    return html.unescape(reference[0])
