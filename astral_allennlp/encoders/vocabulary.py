"""Sets up an encoder's tokenizer, and tells one vocabulary from another."""

import json
from hashlib import sha256
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenizers import Tokenizer

#: How a tokenizer splits this is part of its identity. Stored weights depend on it: never edit it.
_SAMPLE_TEXT = " The Mayor of Zürich thanked McAllister and UNESCO in 1987"


def reading_plain_text(tokenizer: "Tokenizer") -> "Tokenizer":
    """Has the tokenizer read a whole text, in which `<s>` is only text, and add no padding."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def ordinary_pieces(tokenizer: "Tokenizer") -> dict[str, int]:
    """Without tokens such as `<mask>`, which versions of transformers add differently."""
    pieces = tokenizer.get_vocab().items()
    return {piece: index for piece, index in pieces if not piece.startswith(("<", "["))}


def vocabulary_digest(tokenizer: "Tokenizer") -> bytes:
    """Of each wordpiece's id, and of how a sample is split. An archive checks it."""
    sample = tokenizer.encode(_SAMPLE_TEXT, add_special_tokens=False).ids
    return sha256(
        json.dumps([sorted(ordinary_pieces(tokenizer).items()), sample]).encode()
    ).digest()
