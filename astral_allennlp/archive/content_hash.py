"""The hash that a manifest keeps of each split, which is the same in any format or order."""

import json
from collections.abc import Iterable
from hashlib import sha256

from astral_allennlp.text.document import Sentence


def sentence_digest(sentence: Sentence) -> bytes:
    spans = [(span.start, span.end, span.label) for span in sentence.all_spans]
    return sha256(json.dumps([sentence.words, spans, sorted(sentence.unknown)]).encode()).digest()


def content_hash(digests: Iterable[bytes]) -> str:
    """The hash of a split, given the `sentence_digest` of each of its sentences."""
    return sha256(b"".join(sorted(digests))).hexdigest()
