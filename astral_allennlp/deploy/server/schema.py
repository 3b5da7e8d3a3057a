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
    """`labels` are the types reported. `queued` counts the requests waiting or being tagged."""

    status: str
    labels: list[str]
    queued: int


@dataclass
class Problem:
    """`index` is the position of the first bad record in a list."""

    error: str
    index: int | None = None


# What `TaggedText.to_dict` gives. It leaves out a field that is None, and unpacks `fields`.
Prediction: Any = make_dataclass(
    "Prediction",
    [
        (each.name, each.type, field(default=None) if NoneType in get_args(each.type) else field())
        for each in fields(TaggedText)
        if each.name != "fields" and not each.name.startswith("_")
    ],
    namespace={"__doc__": "A tagged record. Offsets count Unicode code points."},
)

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
