"""What the OpenAPI docs say of `POST /predict`. `corpus.records` is what checks a record."""

from dataclasses import dataclass
from typing import Any

from astral_allennlp.tagging.results import Candidate, Entity


@dataclass
class Prediction:
    """Offsets count Unicode code points. The record's other fields come back too."""

    text: str
    words: list[str]
    tags: list[str]
    entities: list[Entity]
    probabilities: list[dict[str, float]] | None = None
    n_best: list[Candidate] | None = None


@dataclass
class Problem:
    """`index` is the position of the first bad record in a list."""

    error: str
    index: int | None = None


_WORDS = {"type": "array", "items": {"type": "string"}}
_RECORD = {
    "title": "Record",
    "type": "object",
    "description": "One of `text`, `tokens` and `sentences`, and any other fields.",
    "properties": {
        "text": {"type": "string", "description": "Raw text."},
        "tokens": {**_WORDS, "description": "One sentence, which is never split again."},
        "sentences": {"type": "array", "items": _WORDS, "description": "A document."},
    },
}
_EXAMPLES = {
    "text": {"id": 7, "text": "Ana left Lima."},
    "tokens": {"tokens": ["Ana", "left", "Lima", "."]},
    "a list": [{"text": "Ana left Lima."}, {"sentences": [["Bo", "stayed"], ["in", "Oslo"]]}],
}

REQUEST_BODY = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {"anyOf": [_RECORD, {"type": "array", "items": _RECORD}]},
            "examples": {name: {"value": value} for name, value in _EXAMPLES.items()},
        }
    },
}
RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Prediction | list[Prediction], "description": "A result for each record"},
    400: {"model": Problem, "description": "The body is not JSON in UTF-8"},
    413: {"model": Problem, "description": "The body is too large"},
    422: {"model": Problem, "description": "A record cannot be read, so none was tagged"},
    503: {"model": Problem, "description": "The queue is full"},
}
