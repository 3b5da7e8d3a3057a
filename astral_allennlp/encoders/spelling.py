"""Spells words for an encoder: safely, with their own spacing, and not at endless length."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from astral_allennlp.text.spacing import find_attached

if TYPE_CHECKING:
    from tokenizers import Tokenizer

#: The encoder reads at most this many wordpieces of one word, from its start. Each piece costs as
#: much as a word does, and a hash or a base64 blob may have tens of thousands.
MAX_WORD_PIECES = 128
# No character takes more than four pieces, which is one for each of its bytes.
_ALWAYS_SHORT_ENOUGH = MAX_WORD_PIECES // 4 - 1
# More characters than `MAX_WORD_PIECES` pieces cover, so the rest need not even be tokenised.
_MAX_WORD_CHARACTERS = 32 * MAX_WORD_PIECES
# A carriage return or a lone surrogate corrupts a saved vocabulary, and a transformer's tokenizer
# refuses a surrogate.
_UNSAFE = re.compile("[\r\ud800-\udfff]")
#: Begins a word that the encoder reads with no space before it. No safe word has a surrogate.
ATTACHED = "\ud800"


def safe_words(words: Sequence[str]) -> list[str]:
    """The words as any network sees them. Output always has the user's own."""
    if all(words) and not _UNSAFE.search("".join(words)):
        return list(words)
    return [_UNSAFE.sub("\ufffd", word) or "\ufffd" for word in words]


def restore_spacing(
    words: Sequence[str],
    sentences: Iterable[Sequence[str]],
    offsets: Iterable[Sequence[tuple[int, int]]],
) -> list[str]:
    """A document's safe `words`, with a mark on each that its sentence attaches to the last."""
    attached = chain.from_iterable(map(find_attached, sentences, offsets))
    # `<`, `s` and `>` must not join into a special token.
    return [
        ATTACHED + word if is_attached and word[0] not in ">＞﹥" else word
        for word, is_attached in zip(words, attached, strict=True)
    ]


class Speller:
    """Shortens enormous words, and breaks up text that would be read as a special token.

    It changes words, and not their pieces, so that features are still a function of the words
    that the encoder is given, which are their key in the cache.
    """

    def __init__(self, tokenizer: "Tokenizer") -> None:
        self._tokenizer = tokenizer

    def __call__(self, words: Sequence[str]) -> list[str]:
        return [self._respell(word) if self._needs_a_look(word) else word for word in words]

    def _needs_a_look(self, word: str) -> bool:
        if len(word) > _ALWAYS_SHORT_ENOUGH:
            return True
        return len(word) > 2 and not word.isalnum() and self._reads_special_tokens

    @cached_property
    def _reads_special_tokens(self) -> bool:
        """A SentencePiece vocabulary, such as XLM-R's, lists `<s>` among its ordinary pieces."""
        tokens = self._special_tokens.values()
        return any(self._special_token_ends(token, self._pieces(token)) for token in tokens)

    def _respell(self, word: str) -> str:
        if word.startswith(ATTACHED):
            return ATTACHED + self([word.removeprefix(ATTACHED)])[0]
        word = word[:_MAX_WORD_CHARACTERS]
        pieces = self._pieces(word)
        if ends := self._special_token_ends(word, pieces):
            for end in reversed(ends):
                word = f"{word[: end - 1]} {word[end - 1 :]}"
            pieces = self._pieces(word)
        while len(pieces) > MAX_WORD_PIECES:
            _, start, _ = pieces[MAX_WORD_PIECES]
            word = word[: min(start, len(word) - 1)]
            pieces = self._pieces(word)
        return word

    def _pieces(self, word: str) -> list[tuple[int, int, int]]:
        """The id, start and end of each piece, when the word follows a space."""
        encoding = self._tokenizer.encode(f" {word}", add_special_tokens=False)
        pieces = zip(encoding.ids, encoding.offsets, strict=True)
        return [(index, max(0, start - 1), end - 1) for index, (start, end) in pieces]

    def _special_token_ends(self, word: str, pieces: list[tuple[int, int, int]]) -> list[int]:
        # An unknown character also gets a special id, and rightly, so the text must match too.
        return [
            end
            for index, start, end in pieces
            if index in self._special_tokens
            and _folded(self._special_tokens[index]) == _folded(word[start:end])
        ]

    @cached_property
    def _special_tokens(self) -> dict[int, str]:
        added = self._tokenizer.get_added_tokens_decoder().items()
        return {i: token.content for i, token in added if token.special and len(token.content) > 1}


def _folded(text: str) -> str:
    """As a tokenizer may normalise it: `＜S＞` can become `<s>`."""
    return unicodedata.normalize("NFKC", text).strip().lower()
