"""Tags a stream of records from files, in which a bad one gets an error record in its place."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from more_itertools import peekable

from astral_allennlp.errors import AstralError
from astral_allennlp.messages import progress
from astral_allennlp.sources.documents.contents import UnreadableDocument
from astral_allennlp.sources.documents.plain_text import page_numbers
from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.sources.text_files import open_bytes
from astral_allennlp.sources.texts import TextRecord, json_records, name_part
from astral_allennlp.tagging.batching import read_ahead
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
            is_withheld = tagger.options.redact and not isinstance(outcome, UnreadableDocument)
            cause = "the record could not be tagged" if is_withheld else str(outcome)
            place = {"path": record.path if with_paths else None, "line": record.line}
            fields = {"error": cause, **{key: value for key, value in place.items() if value}}
            fields |= {} if tagger.options.redact else record.part
        else:
            fields = _with_pages(outcome) if record.has_pages else outcome.to_dict()
        batch.lines.append(dump_line(fields).encode())
    return batch


def _with_pages(result: TaggedText) -> dict[str, Any]:
    fields = result.to_dict()
    pages = page_numbers(result.text, (entity.start for entity in result.entities))
    for entity, page in zip(fields["entities"], pages, strict=True):
        entity["page"] = page
    return fields


def tag_json_lines(
    tagger: Tagger, source: str, target: str | None, echo: bool, batch_size: int
) -> None:
    """The job of `allennlp predict`: JSON Lines in, and JSON Lines out."""
    if batch_size < 1:
        raise AstralError(f"--batch-size must be at least 1, not {batch_size}")
    failures = Failures()
    with ExitStack() as stack:
        records = peekable(json_records(Path(source)))
        records.peek(None)  # an input that cannot be opened must not empty the output
        outputs = [stack.enter_context(open_bytes(target, "wb"))] if target else []
        outputs += [sys.stdout.buffer] if echo else []
        bar = stack.enter_context(
            progress("tagging", "records", hidden=echo and sys.stdout.isatty())
        )
        for batch in read_ahead(records, TextRecord.characters, batch_size):
            tagged = tag_batch(tagger, batch, with_paths=False)
            for output in outputs:
                output.write(b"".join(tagged.lines))
                output.flush()
            failures += tagged.failures_from(0)
            bar.update(len(batch))
    failures.raise_if_any()


def describe_error(record: Mapping[str, Any]) -> str:
    """An error record as `file:line: cause`."""
    place = ":".join(str(record[key]) for key in ("path", "line") if key in record)
    return f"{name_part(place, record)}: {record['error']}"
