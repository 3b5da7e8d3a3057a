"""One run of `astral index`: the job of `astral tag`, whose journal is then merged into names."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import Any

from more_itertools import peekable

from astral_allennlp.archive.location import DEFAULT_MODEL, locate
from astral_allennlp.deploy.bulk.job import Job
from astral_allennlp.deploy.bulk.layout import Layout
from astral_allennlp.deploy.bulk.workers import Batch, TagInOrder
from astral_allennlp.errors import AstralError, did_you_mean, import_extra
from astral_allennlp.files import AnyPath, refuse_to_overwrite
from astral_allennlp.garbage_collection import without_collection
from astral_allennlp.index.already_tagged import read_already_tagged
from astral_allennlp.index.merging.aliases import Aliases, read_aliases
from astral_allennlp.index.merging.names import Name, merge
from astral_allennlp.index.outputs import INDEX_FORMATS, write_index
from astral_allennlp.index.records import read_indexed
from astral_allennlp.messages import log, warn_once
from astral_allennlp.sources.folders import find_files
from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.sources.texts import TextOptions, TextRecord
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.streaming import TaggedBatch, describe_error

#: Each record of a batch, with its fields if it was tagged already.
_SortedBatch = Sequence[tuple[TextRecord, Mapping[str, Any] | None]]


def index_files(
    texts: AnyPath | Iterable[AnyPath],
    output: AnyPath,
    *,
    aliases: AnyPath | None = None,
    model: AnyPath = DEFAULT_MODEL,
    text: str | None = None,
    to: str | None = None,
    text_column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    format: str | None = None,
    workers: int = 1,
    resume: bool = False,
    force: bool = False,
    device: str = "cpu",
    **options: Any,
) -> list[Name]:
    """`astral index` for Python: writes the index to `output`, and returns its names.

    The arguments are the command's, and `options` are those of `load`. A record that cannot be
    tagged is listed in the index. If there was one, this raises once the index is written.

    >>> from pathlib import Path
    >>> _ = Path("a.txt").write_text("Maria Gonzalez signed the lease. Gonzalez paid the rent.")
    >>> _ = Path("b.txt").write_text("The landlord wrote to Maria Gonzalez.")
    >>> index_files(["a.txt", "b.txt"], "index.html", model="en-fast")
    [Name(name='Maria Gonzalez', label='PER', variants={'Maria Gonzalez': 2, 'Gonzalez': 1})]
    """
    target = Path(output).expanduser()
    kind = _choose_format(target, to)
    if options.get("redact"):
        raise AstralError("An index lists the names that redacting hides. Leave out --redact.")
    reading = TextOptions(text_column, encoding, format)
    alias_file = Path(aliases).expanduser() if aliases else None
    files = find_files(texts, reading, target, "To index a string, use --text.")
    if alias_file:  # it may be kept in the folder that it is about
        files = [path for path in files if path.resolve() != alias_file.resolve()]
    refuse_to_overwrite(target, [alias_file])
    table = read_aliases(alias_file, encoding) if alias_file else Aliases()
    stored = locate(model)
    job = _IndexJob(files, text, reading, stored, device, options, target, "index", kind, table)
    job.run(workers, resume, force)
    return job.names


def _choose_format(output: Path, asked: str | None) -> str:
    kind = asked or {".htm": "html"}.get(output.suffix.lower(), output.suffix.lower()[1:])
    if kind not in INDEX_FORMATS:
        choices = ", ".join(f".{each}" for each in INDEX_FORMATS)
        raise AstralError(
            f"An index cannot be written as {asked or output}.{did_you_mean(kind, INDEX_FORMATS)} "
            f"Name a file that ends in one of {choices}."
        )
    if kind == "html":
        import_extra("jinja2", "report")  # now, and not after an hour of tagging
    return kind


@dataclass(frozen=True)
class _IndexJob(Job):
    index_format: str
    aliases: Aliases
    #: The result, once the job has run.
    names: list[Name] = field(default_factory=list)

    @contextmanager
    def _start(self, workers: int) -> Iterator[TagInOrder]:
        """The model is loaded at the first record that needs it, and so perhaps never."""
        start_workers = super()._start

        def tag_in_order(batches: Iterable[Batch]) -> Iterator[TaggedBatch]:
            waiting = peekable(_sort_out(batch, self._tagging) for batch in batches)
            while waiting and not _untagged(waiting.peek()):
                yield _journal_lines(next(waiting), [])
            if waiting:
                sent, kept = tee(waiting)
                results = started.enter_context(start_workers(workers))(map(_untagged, sent))
                for tagged, batch in zip(results, kept, strict=True):
                    yield _journal_lines(batch, tagged.lines)

        with ExitStack() as started:
            yield tag_in_order

    def _export(self, journal: Path, output: Path, layout: Layout) -> None:
        with without_collection(), journal.open("rb") as lines:
            records = [read_indexed(number, json.loads(line)) for number, line in enumerate(lines)]
            self.names.extend(merge(records, self.aliases))
            write_index(output, self.index_format, self.names, records)
        self.aliases.warn_of_unused()
        counts = {
            "name": len(self.names),
            "mention": sum(len(record.mentions) for record in records),
            "document": sum(not record.error for record in records),
        }
        names, mentions, documents = (f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items())
        log.info(f"Wrote {names}, from {mentions} in {documents}, to {self.output}")


def _sort_out(batch: Batch, options: TaggingOptions) -> _SortedBatch:
    found = [(record, read_already_tagged(record, options)) for record in batch]
    if options.rules and any(fields and "entities" in fields for _, fields in found):
        warn_once("Records that have their entities already are not searched for the rules.")
    return found


def _untagged(batch: _SortedBatch) -> Batch:
    return [record for record, fields in batch if fields is None]


def _journal_lines(batch: _SortedBatch, newly_tagged: Iterable[bytes]) -> TaggedBatch:
    """Each line says which file its record is from, unless the record has a `path` of its own."""
    results, written = map(json.loads, newly_tagged), TaggedBatch([], {})
    for position, (record, stored) in enumerate(batch):
        fields = stored or next(results)
        place = {"path": fields["path"]} if fields.get("path") else _place_of(record)
        if "entities" in fields:
            # Its other lists, such as `words`, are most of a record, and of no use here.
            kept = {key: value for key, value in fields.items() if not isinstance(value, list)}
            kept = place | kept | {"path": place["path"], "entities": fields["entities"]}
        else:
            kept = {**fields, **place}
            written.errors[position] = describe_error(kept)
        written.lines.append(dump_line(kept).encode())
    return written


def _place_of(record: TextRecord) -> dict[str, Any]:
    return {"path": record.path, **({"line": record.line} if record.line else {}), **record.part}
