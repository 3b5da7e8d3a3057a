"""Tags a stream of records from files, in which a bad one gets an error record in its place."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from astral_allennlp.errors import AstralError
from astral_allennlp.files import WatchedFiles, atomic_write, is_stream
from astral_allennlp.messages import log, progress
from astral_allennlp.sources.documents.contents import UnreadableDocument
from astral_allennlp.sources.documents.plain_text import page_numbers
from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.sources.records import TextColumns, read_columns
from astral_allennlp.sources.text_files import FileError, open_bytes
from astral_allennlp.sources.texts import TextRecord, json_records, name_part
from astral_allennlp.tagging.batching import read_ahead
from astral_allennlp.tagging.redaction.discretion import discreetly, without_data
from astral_allennlp.tagging.results import TaggedColumns, TaggedText
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document


class InputChanged(FileError):
    pass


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
    #: The types that the tagger reports.
    labels: tuple[str, ...] = ()
    #: With redaction: how many of each type were hidden.
    hidden: Counter[str] = field(default_factory=Counter)

    def failures_from(self, first: int) -> Failures:
        causes = [cause for position, cause in self.errors.items() if position >= first]
        return Failures(len(causes), causes[0] if causes else "")


def read_and_tag(
    tagger: Tagger, read: Callable[[Any], Document | TextColumns], items: Sequence[Any]
) -> list[TaggedText | TaggedColumns | AstralError]:
    """Each item's result, or the error that kept it from being read or tagged."""
    records: list[Document | TextColumns | AstralError] = []
    for item in items:
        try:
            records.append(read(item))
        except AstralError as error:
            records.append(error)
    results = iter(tagger.try_to_tag([r for r in records if not isinstance(r, AstralError)]))
    return [each if isinstance(each, AstralError) else next(results) for each in records]


def tag_batch(tagger: Tagger, records: Sequence[TextRecord], with_paths: bool) -> TaggedBatch:
    """With `with_paths`, an error record names its file as well as its line."""

    def read(record: TextRecord) -> Document | TextColumns:
        if len(record.text_keys) > 1:
            return read_columns(record.parse(), tagger.tokeniser, record.text_keys)
        return record.read(tagger.tokeniser)

    outcomes = read_and_tag(tagger, read, records)
    batch = TaggedBatch([], {}, tagger.labels)
    for position, (record, outcome) in enumerate(zip(records, outcomes, strict=True)):
        if isinstance(outcome, AstralError):
            fields, batch.errors[position] = _error_record(tagger, record, outcome)
            fields = {key: value for key, value in fields.items() if with_paths or key != "path"}
        else:
            fields = _with_pages(outcome.to_dict()) if record.has_pages else outcome.to_dict()
            batch.hidden.update(outcome.hidden)
        batch.lines.append(dump_line(fields).encode())
    return batch


def _error_record(
    tagger: Tagger, record: TextRecord, error: AstralError
) -> tuple[dict[str, Any], str]:
    """What stands in the output for a record that failed, and what the user is told of it."""
    place = {"path": record.path, **({"line": record.line} if record.line else {}), **record.part}
    stored = told = str(error)
    if tagger.options.redact:
        (hidden,) = tagger.try_to_tag([TextColumns({}, place)])
        place = {} if isinstance(hidden, AstralError) else dict(hidden.fields)
        place |= {"line": record.line} if record.line else {}
        if not isinstance(error, UnreadableDocument):
            stored = "the record could not be tagged"
            told = without_data(told, record.text_keys, record.path)
    return {"error": stored, **place}, describe_error({"error": told, **place})


def _with_pages(fields: dict[str, Any]) -> dict[str, Any]:
    pages = page_numbers(fields["text"], (entity["start"] for entity in fields["entities"]))
    for entity, page in zip(fields["entities"], pages, strict=True):
        entity["page"] = page
    return fields


def tag_json_lines(
    tagger: Tagger, source: str, target: str | None, echo: bool, batch_size: int
) -> None:
    """The job of `allennlp predict`: JSON Lines in, and JSON Lines out."""
    if batch_size < 1:
        raise AstralError(f"--batch-size must be at least 1, not {batch_size}")
    failures, hidden, watched = Failures(), Counter[str](), WatchedFiles([Path(source)])
    with ExitStack() as stack:
        stack.enter_context(discreetly(tagger.options.redact))
        path = Path(target) if target else None
        if path and not is_stream(path):  # only a whole output is to have its name
            path = stack.enter_context(atomic_write(path))
        outputs = [stack.enter_context(open_bytes(path, "wb"))] if path else []
        outputs += [sys.stdout.buffer] if echo else []
        bar = stack.enter_context(
            progress("tagging", "records", hidden=echo and sys.stdout.isatty())
        )
        for batch in read_ahead(json_records(Path(source)), TextRecord.characters, batch_size):
            tagged = tag_batch(tagger, batch, with_paths=False)
            for output in outputs:
                output.write(b"".join(tagged.lines))
                output.flush()
            failures += tagged.failures_from(0)
            hidden += tagged.hidden
            bar.update(len(batch))
        check_unchanged(watched)
    if tagger.options.redact:
        log_hidden(hidden)
    failures.raise_if_any()


def check_unchanged(watched: WatchedFiles, among: Iterable[Path] | None = None) -> None:
    if changed := watched.first_changed(among):
        raise InputChanged(
            changed,
            None,
            "it changed while it was being tagged, so the results do not match it. "
            "Start again once nothing is writing to it.",
        )


def log_hidden(hidden: Counter[str]) -> None:
    counts = sorted(hidden.items(), key=lambda each: (-each[1], each[0]))
    log.info(f"Hid {', '.join(f'{count:,} {label}' for label, count in counts) or 'nothing'}.")


def describe_error(record: Mapping[str, Any]) -> str:
    """An error record as `file:line: cause`."""
    place = ":".join(str(record[key]) for key in ("path", "line") if key in record)
    return f"{name_part(place or 'a record', record)}: {record['error']}"
