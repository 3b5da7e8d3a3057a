"""One run of `astral tag`: input files → batches → workers → the journal → the output."""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from more_itertools import first, flatten, peekable

from astral_allennlp.archive.location import DEFAULT_MODEL, Location, locate, paths_of
from astral_allennlp.archive.writing import find_weights
from astral_allennlp.corpus.format_table import WRITABLE
from astral_allennlp.deploy.bulk import outputs
from astral_allennlp.deploy.bulk.journal import JobIdentity, Journal, open_journal, was_forced
from astral_allennlp.deploy.bulk.layout import Layout
from astral_allennlp.deploy.bulk.readable import check_fit_workbook
from astral_allennlp.deploy.bulk.workers import TagInOrder, start_workers
from astral_allennlp.errors import AstralError
from astral_allennlp.files import (
    AnyPath,
    WatchedFiles,
    atomic_write,
    has_gzip_suffix,
    is_stream,
    refuse_to_overwrite,
    refuse_to_replace,
)
from astral_allennlp.loading import StoredTagger
from astral_allennlp.messages import log, progress
from astral_allennlp.sources.folders import can_be_read_twice, find_files
from astral_allennlp.sources.spreadsheet import TooLargeForWorkbook
from astral_allennlp.sources.tables import find_column
from astral_allennlp.sources.texts import TextOptions, TextRecord, column_names, kind_of
from astral_allennlp.tagging.batching import read_ahead
from astral_allennlp.tagging.highlighting import printable
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.redaction.discretion import discreetly
from astral_allennlp.tagging.rules.rule_sources import rule_files
from astral_allennlp.tagging.streaming import Failures, InputChanged, check_unchanged, log_hidden
from astral_allennlp.tagging.unlabelled.reading import MeasuredTexts

#: Small enough that progress shows within seconds over a transformer, and that a kill loses little.
_BATCH_CHARACTERS = 20_000
_STANDARD_OUTPUT = ("-", "/dev/stdout")


def tag_files(
    texts: AnyPath | Iterable[AnyPath] = (),
    output: AnyPath | None = None,
    *,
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
) -> int:
    """`astral tag` for Python: tags files and folders into `output`, and returns how many records.

    The arguments are the command's, and `options` are those of `load`. A record that cannot be
    tagged gets an error record. If there was one, this raises once the output is whole.

    >>> from pathlib import Path
    >>> _ = Path("notes.csv").write_text("id,note\\n1,It rained in Lima.\\n2,\\n")
    >>> tag_files("notes.csv", "notes.parquet", text_column="note", types=["LOC"])
    2
    """
    target = Path(output).expanduser() if output and str(output) not in _STANDARD_OUTPUT else None
    reading = TextOptions(text_column, encoding, format)
    if len(reading.text_columns) < 2:  # so that one name is the same job however it is given
        reading = replace(reading, text_column=first(reading.text_columns, None))
    with discreetly(bool(options.get("redact")), reading.text_columns):
        files = find_files(texts, reading, target, "To tag a string, use --text.")
        writing = outputs.choose_format(target, to, sys.stdout.isatty())
        job = Job(files, text, reading, locate(model), device, options, target, writing)
        return job.run(workers, resume, force)


@dataclass
class Tally:
    """What a job has done so far, with what an earlier run of it did."""

    layout: Layout
    watched: WatchedFiles
    count: int = 0
    failures: Failures = field(default_factory=Failures)
    hidden: Counter[str] = field(default_factory=Counter)


_Tag = Callable[[Journal | None], None]


@dataclass(frozen=True)
class Job:
    files: Sequence[Path]
    text: str | None
    reading: TextOptions
    model: Location
    device: str
    options: dict[str, Any]
    #: None is standard output.
    output: Path | None
    format: str

    def run(self, workers: int, resume: bool, force: bool) -> int:
        force = force or bool(resume and self.output and was_forced(self.output))
        self._check(workers, resume, force)
        tally = Tally(Layout(self._tagging, self.reading.text_columns), WatchedFiles(self.files))
        texts = MeasuredTexts(self.files, self.reading)
        with self._start(workers) as tag_in_order:
            tag = partial(self._tag, tag_in_order, texts, tally)
            if self.output is None and self.format in ("jsonl", "text"):
                tag(None)
            elif self.output and not is_stream(self.output):
                identity = JobIdentity(
                    self._files_read, self.text, self.reading, self.options, self.format
                )
                with open_journal(self.output, identity, resume, force) as journal:
                    self._tag_into_file(self.output, journal, tag, tally, force)
            else:  # a table can be sent down a pipe only once it is whole
                with TemporaryDirectory() as scratch, Path(scratch, "journal").open("wb") as file:
                    journal = Journal(Path(file.name), file, 0, Failures())
                    tag(journal)
                    self._send(self._whole(journal, tally))
        if self._tagging.redact:
            log_hidden(tally.hidden)
        tally.failures.raise_if_any(have_records=self.format in outputs.RECORD_FORMATS)
        return tally.count

    def _start(self, workers: int) -> AbstractContextManager[TagInOrder]:
        load = partial(StoredTagger, self.model, self.device, **self.options)
        return start_workers(load, workers)

    @cached_property
    def _tagging(self) -> TaggingOptions:
        given = {name: value for name, value in self.options.items() if name != "precision"}
        return TaggingOptions.from_keywords(**given)

    @property
    def _files_read(self) -> list[Path]:
        models = paths_of(self.model)
        weights = [find_weights(each) for each in models if each.is_dir()]
        return [*self.files, *weights, *models, *rule_files(self._tagging.rules)]

    def _check(self, workers: int, resume: bool, force: bool) -> None:
        if workers < 1:
            raise AstralError(f"workers must be at least 1, not {workers}")
        if self.output and self.output.is_dir():
            raise AstralError(f"{self.output} is a folder. Name a file to write.")
        if self.output:
            refuse_to_overwrite(self.output, self._files_read)
            refuse_to_replace(self.output, force)
        if resume and (not self.output or is_stream(self.output)):
            raise AstralError("--resume needs -o, to name the file that was left unfinished.")
        if resume and not can_be_read_twice(self.files):
            raise AstralError("--resume needs files to read: what came down a pipe is gone.")
        if self._is_on_screen and self.format in outputs.BINARY_FORMATS:
            raise AstralError(f"{self.format} cannot be shown on a terminal. Name a file with -o.")
        keeps, columns = self._tagging.keeps, self.reading.text_columns
        if len(columns) == 1 and keeps("text") and not keeps(columns[0]):
            raise AstralError(
                f"--keep text would leave {columns[0]} as it is, since each result has that "
                "column as its text. Leave out --keep text, or rename the column called text."
            )
        is_by_word = self._tagging.n_best or self._tagging.probabilities
        if len(self.reading.text_columns) > 1 and (
            is_by_word or self.format in WRITABLE and self.format not in outputs.RECORD_FORMATS
        ):
            what = "n_best and probabilities describe" if is_by_word else f"{self.format} holds"
            raise AstralError(f"{what} one text of each record, so give one --text-column.")

    def _batches(self, texts: MeasuredTexts, layout: Layout) -> Iterator[list[TextRecord]]:
        given = [] if self.text is None else [TextRecord({"text": self.text}, "--text")]
        read = flatten(layout.watch(path, texts.records_of(path)) for path in self.files)
        return read_ahead(
            chain(given, read), TextRecord.characters, max_characters=_BATCH_CHARACTERS
        )

    def _tag(
        self, tag_in_order: TagInOrder, texts: MeasuredTexts, tally: Tally, journal: Journal | None
    ) -> None:
        """Adds to the journal the records that it lacks. With no journal, prints them all.

        A score's last digit can depend on the batch that it was computed in. So a resumed run
        forms the same batches as an unbroken one, and tags again any that was half written.
        """
        batches, skipped, passed = peekable(self._batches(texts, tally.layout)), 0, 0
        if journal:
            tally.count, tally.failures = journal.done, journal.failures
        written = tally.count
        while batches and len(batches.peek()) <= written:
            skipped, written = skipped + 1, written - len(batches.peek())
            passed += sum(map(TextRecord.size, next(batches)))
        # An empty batch says what the tagger's types are, even if nothing is left to tag.
        sent, kept = tee(chain(batches, [[]]))
        results = zip(tag_in_order(sent), kept, strict=True)
        is_quiet = self._is_on_screen
        with progress("tagging", "bytes", total=texts.size, done=passed, hidden=is_quiet) as bar:
            for number, (tagged, batch) in enumerate(results, skipped):
                check_unchanged(tally.watched, map(Path, {record.path for record in batch}))
                tally.layout.labels = tagged.labels
                if self.format == "xlsx":
                    check_fit_workbook(tagged.lines[written:], tally.count, tally.layout)
                if journal:
                    journal.note_hidden(number, tagged.hidden)
                    journal.append(tagged.lines[written:])
                else:
                    self._print(tagged.lines, tally.layout)
                tally.count += len(batch) - written
                tally.failures += tagged.failures_from(written)
                tally.hidden += tagged.hidden
                written = 0
                bar.set_postfix_str(f"{tally.count:,} records", refresh=False)
                bar.update(sum(map(TextRecord.size, batch)))
        check_unchanged(tally.watched)
        tally.hidden = journal.hidden() if journal else tally.hidden
        if tally.count == tally.failures.count and self.format in outputs.TABLE_FORMATS:
            self._tag_blank_row(tag_in_order, tally.layout)

    def _tag_blank_row(self, tag_in_order: TagInOrder, layout: Layout) -> None:
        """A table with no rows keeps its columns. Their names pass the tagger, to be redacted."""
        for file in layout.files:
            if not file.records and not file.errors and file.path.is_file():
                for name in column_names(file.path, self.reading):
                    layout.positions.setdefault(name, len(layout.positions))
        wanted = self.reading.text_columns or ("text",)
        columns = tuple(filter(None, (find_column(name, layout.positions) for name in wanted)))
        if columns:
            blank = TextRecord(dict.fromkeys(layout.positions), "", text_keys=columns)
            (tagged,) = tag_in_order([[blank]])
            layout.blank_record = {} if tagged.errors else json.loads(tagged.lines[0])

    def _tag_into_file(
        self, output: Path, journal: Journal, tag: _Tag, tally: Tally, force: bool
    ) -> None:
        try:
            tag(journal)
            whole = self._whole(journal, tally)
            refuse_to_replace(output, force)  # one may have been put there since the job began
            journal.file.close()
            with atomic_write(output) as temporary:
                shutil.move(whole, temporary)
        except (InputChanged, TooLargeForWorkbook):  # it cannot go on, so its records are no use
            shutil.rmtree(journal.path.parent, ignore_errors=True)
            raise
        except BaseException:
            advice = " To go on, give the same command with --resume (in Python, resume=True)."
            log.info(
                f"{output} is unfinished. Its {tally.count:,} records so far are in {journal.path}."
                + advice * can_be_read_twice(self.files)
            )
            raise

    def _whole(self, journal: Journal, tally: Tally) -> Path:
        """The finished output, beside the journal."""
        name = Path(self.output.name if self.output else "output")
        if self.format == "jsonl" and not has_gzip_suffix(name):
            return journal.path
        whole = journal.path.parent / "whole" / name
        whole.parent.mkdir(exist_ok=True)
        try:
            self._export(journal.path, whole, tally.layout)
        finally:  # Parquet is read again, and a change would put its cells beside other rows
            check_unchanged(tally.watched)
        return whole

    def _export(self, journal: Path, output: Path, layout: Layout) -> None:
        are_parquet = (kind_of(path, self.reading) == "parquet" for path in self.files)
        from_parquet = self.text is None and can_be_read_twice(self.files) and all(are_parquet)
        outputs.export(journal, output, self.format, self._style(layout), from_parquet)

    def _print(self, lines: Sequence[bytes], layout: Layout) -> None:
        if self.format == "text":
            shown = "".join(self._style(layout).show(json.loads(line)) for line in lines)
            typer.echo(shown if self._is_on_screen else shown.encode(), nl=False)
        else:
            self._echo(b"".join(lines))

    def _send(self, whole: Path) -> None:
        with whole.open("rb") as file:
            if self.output:
                with self.output.open("wb") as pipe:
                    shutil.copyfileobj(file, pipe)
            while lines := file.readlines(_BATCH_CHARACTERS):
                self._echo(b"".join(lines))

    def _echo(self, lines: bytes) -> None:
        """A terminal would obey the control characters of a user's text."""
        typer.echo(printable(lines.decode()) if self._is_on_screen else lines, nl=False)

    def _style(self, layout: Layout) -> outputs.Style:
        return outputs.Style(layout, name_files=len(self.files) > 1, colour=self._is_on_screen)

    @property
    def _is_on_screen(self) -> bool:
        return self.output is None and sys.stdout.isatty()
