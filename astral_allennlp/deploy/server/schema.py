"""The types from which FastAPI builds the OpenAPI docs.

They only describe. `sources.records` checks each record, so that a bad one gets the same message
from the server as from every other way of tagging.
"""

from dataclasses import dataclass, field, fields, make_dataclass
from types import NoneType
from typing import Any, get_args

from astral_allennlp.tagging.results import TaggedText


@dataclass
class Record:
    """Give raw `text`, one sentence's `tokens`, or a document's `sentences` of tokens.

    Any other field, such as `id`, comes back in the result.
    """

    text: str | None = None
    tokens: list[str] | None = None
    sentences: list[list[str]] | None = None


@dataclass
class Health:
    """The state of a server whose model has loaded."""

    status: str
    labels: list[str]
    queued: int


@dataclass
class Problem:
    """Why a request was refused."""

    error: str
    index: int | None = None


# What `TaggedText.to_dict` gives. It leaves out a field that is None, and unpacks `fields`.
Prediction: Any = make_dataclass(
    "Prediction",
    [
        (each.name, each.type, field(default=None) if NoneType in get_args(each.type) else field())
        for each in fields(TaggedText)
        if each.name not in ("fields", "hidden") and not each.name.startswith("_")
    ],
    namespace={"__doc__": "A tagged record. Offsets count Unicode code points."},
)

#: The docstrings of these classes are for Python's users, and hold doctests.
_DESCRIPTIONS = {
    "Entity": "A name that was found in the text.",
    "Candidate": "One of the text's best whole taggings.",
}
_FIELD_DESCRIPTIONS = {
    "Prediction": {
        "text": "The text that offsets refer to.",
        "words": "The text, split into words.",
        "tags": "A BIO tag for each word, of the outermost entities.",
        "entities": "In reading order, and each before any that are inside it.",
        "probabilities": "With `--probabilities`: each word's probability of each type, or `O`.",
        "n_best": "With `--n-best`: the best whole taggings, best first.",
    },
    "Entity": {
        "text": "The name, as the text spells it.",
        "label": "Its type.",
        "start": "The offset of its first character, from 0.",
        "end": "The offset just after its last character.",
        "token_start": "The position of its first word in `words`, from 0.",
        "token_end": "The position just after its last word.",
        "score": "The probability that exactly these words are an entity of this type.",
    },
    "Candidate": {
        "tags": "A BIO tag for each word.",
        "score": "The probability of the whole tagging.",
        "log_probability": "The natural logarithm of `score`.",
    },
    "Health": {
        "labels": "The types that the server reports.",
        "queued": "How many requests are waiting or being tagged.",
    },
    "Problem": {
        "error": "The cause.",
        "index": "In a list, the position of the first bad record, from 0.",
    },
}


def described(openapi: dict[str, Any]) -> dict[str, Any]:
    """Puts plain descriptions into the schemas of an OpenAPI document."""
    schemas = openapi["components"]["schemas"]
    for name, description in _DESCRIPTIONS.items():
        schemas[name]["description"] = description
    for name, descriptions in _FIELD_DESCRIPTIONS.items():
        for key, description in descriptions.items():
            schemas[name]["properties"][key]["description"] = description
    return openapi


EXAMPLES: dict[str, Any] = {
    "text": {"value": {"id": 7, "text": "Ana left Lima."}},
    "tokens": {"value": {"tokens": ["Ana", "left", "Lima", "."]}},
    "a list": {"value": [{"text": "Ana left Lima."}, {"sentences": [["Bo", "stayed"], ["Oslo"]]}]},
}
RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Prediction | list[Prediction], "description": "A result for each record"},
    400: {"model": Problem, "description": "The body is not JSON in UTF-8"},
    408: {"model": Problem, "description": "The body took too long to arrive"},
    413: {"model": Problem, "description": "The body is too large"},
    422: {"model": Problem, "description": "A record is unreadable, or a regex timed out on it"},
    500: {"model": Problem, "description": "The model failed on this request"},
    503: {"model": Problem, "description": "The queue is full, or the server is stopping"},
}
