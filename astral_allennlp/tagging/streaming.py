"""Tags a stream of records from files, in which a bad one gets an error record in its place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from astral_allennlp.errors import AstralError
from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.sources.texts import TextRecord
from astral_allennlp.tagging.results import TaggedText
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document


@dataclass(frozen=True)
class Failures:
    """How many records could not be tagged, and why the first could not."""

    count: int = 0
    first: str = ""

    def __add__(self, later: "Failures") -> "Failures":
        return Failures(self.count + later.count, self.first or later.first)

    def raise_if_any(self, have_records: bool = True) -> None:
        if self.count:
            fate = "has an error record in its place" if have_records else "was left out"
            raise AstralError(
                f"{self.first.rstrip('.')}. Records that could not be tagged: {self.count:,}. "
                f"Each {fate}, and the rest were tagged."
            )


@dataclass(frozen=True)
class TaggedBatch:
    #: One line of JSON for each record.
    lines: list[bytes]
    #: For the position of each record that failed: where it is from, and why.
    errors: dict[int, str]

    def failures_from(self, first: int) -> Failures:
        causes = [cause for position, cause in self.errors.items() if position >= first]
        return Failures(len(causes), causes[0] if causes else "")


def read_and_tag(
    tagger: Tagger, read: Callable[[Any], Document], items: Sequence[Any]
) -> list[TaggedText | AstralError]:
    """Each item's result, or the error that kept it from being read or tagged."""
    documents: list[Document | AstralError] = []
    for item in items:
        try:
            documents.append(read(item))
        except AstralError as error:
            documents.append(error)
    results = iter(tagger.try_to_tag([each for each in documents if isinstance(each, Document)]))
    return [next(results) if isinstance(each, Document) else each for each in documents]


def tag_batch(tagger: Tagger, records: Sequence[TextRecord], with_paths: bool) -> TaggedBatch:
    """With `with_paths`, an error record names its file as well as its line."""
    outcomes = read_and_tag(tagger, lambda record: record.read(tagger.tokeniser), records)
    batch = TaggedBatch([], {})
    for position, (record, outcome) in enumerate(zip(records, outcomes, strict=True)):
        if isinstance(outcome, AstralError):
            batch.errors[position] = f"{record.place}: {outcome}"
            # A cause may quote the record, so in redacted output it goes to the terminal alone.
            cause = "the record could not be tagged" if tagger.options.redact else str(outcome)
            place = {"path": record.path if with_paths else None, "line": record.line}
            fields = {"error": cause, **{key: value for key, value in place.items() if value}}
        else:
            fields = outcome.to_dict()
        batch.lines.append(dump_line(fields).encode())
    return batch


def describe_error(record: Mapping[str, Any]) -> str:
    """An error record as `file:line: cause`."""
    place = ":".join(str(record[key]) for key in ("path", "line") if key in record)
    return f"{place}: {record['error']}"
