import re

import pytest

from astral_allennlp.index.records import read_indexed

_MARKED = re.compile(r"\[([^|\]]+)(?:\|(\w+))?(?:\|([\d.]+))?\]")


@pytest.fixture(scope="session")
def tagged():
    """Makes a tagged record from `[Ana] left [Lima|LOC|0.7]`. A mention with no type is a PER."""

    def make(marked, **fields):
        text, entities, position = "", [], 0
        for found in _MARKED.finditer(marked):
            text += marked[position : found.start()]
            span = {"start": len(text), "end": len(text) + len(found[1])}
            score = {"score": float(found[3])} if found[3] else {}
            entities.append({**span, "label": found[2] or "PER", **score})
            text, position = text + found[1], found.end()
        return {**fields, "text": text + marked[position:], "entities": entities}

    return make


@pytest.fixture(scope="session")
def records_of(tagged):
    """Makes the records `0.txt`, `1.txt` and so on."""
    return lambda *texts: [
        read_indexed(number, tagged(text, path=f"case/{number}.txt"))
        for number, text in enumerate(texts)
    ]
