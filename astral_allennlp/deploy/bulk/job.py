"""One run of `astral tag`: input files → batches → workers → the journal → the output."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain, tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from more_itertools import peekable

from astral_allennlp import __version__
from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.writing import find_weights
from astral_allennlp.deploy.bulk import outputs
from astral_allennlp.deploy.bulk.journal import file_stamps, open_journal
from astral_allennlp.deploy.bulk.workers import TagInOrder, start_workers
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath, has_gzip_suffix, is_stream, refuse_to_overwrite
from astral_allennlp.loading import StoredTagger
from astral_allennlp.messages import progress
from astral_allennlp.sources.folders import can_be_read_twice, find_files
from astral_allennlp.sources.texts import TextOptions, TextRecord, kind_of
from astral_allennlp.tagging.batching import read_ahead
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.rules.rule_sources import rule_files
from astral_allennlp.tagging.streaming import Failures
from astral_allennlp.tagging.unlabelled.reading import MeasuredTexts

#: Small enough that progress shows within seconds over a transformer, and that a kill loses little.
_BATCH_CHARACTERS = 20_000
_STANDARD_OUTPUT = ("-", "/dev/stdout")

_Write = Callable[[Sequence[bytes]], None]
_Tag = Callable[[_Write, int], tuple[int, Failures]]


def tag_files(
    texts: AnyPath | Iterable[AnyPath] = (),
    output: AnyPath | None = None,
    *,
    model: AnyPath = "en",
    text: str | None = None,
    to: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    workers: int = 1,
    resume: bool = False,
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
    if workers < 1:
        raise AstralError(f"workers must be at least 1, not {workers}")
    target = Path(output).expanduser() if output and str(output) not in _STANDARD_OUTPUT else None
    reading = TextOptions(text_column, encoding, format)
    files = find_files(texts, reading, target, "To tag a string, use --text.")
    writing = outputs.choose_format(target, to, sys.stdout.isatty())
    job = _Job(files, text, reading, find_model(model), device, options, target, writing)
    return job.run(workers, resume)


@dataclass(frozen=True)
class _Job:
    files: Sequence[Path]
    text: str | None
    reading: TextOptions
    model: Path
    device: str
    options: dict[str, Any]
    #: None is standard output.
    output: Path | None
    format: str

    def run(self, workers: int, resume: bool) -> int:
        self._check(resume)
        texts = MeasuredTexts(self.files, self.reading)
        load = partial(StoredTagger, self.model, self.device, **self.options)
        with start_workers(load, workers) as tag_in_order:
            tag = partial(self._tag, tag_in_order, texts)
            if self.output is None and self.format in ("jsonl", "text"):
                count, failures = tag(self._print, 0)
            elif self.output and not is_stream(self.output):
                count, failures = self._tag_into(self.output, tag, resume)
            else:  # a table can be sent down a pipe only once it is whole
                with TemporaryDirectory() as scratch:
                    whole = Path(scratch, self.output.name if self.output else "output")
                    count, failures = self._tag_into(whole, tag, resume)
                    _send(whole, self.output)
        failures.raise_if_any(have_records=self.format in outputs.RECORD_FORMATS)
        return count

    @property
    def _files_read(self) -> list[Path]:
        rules = TaggingOptions.from_keywords(rules=self.options.get("rules")).rules
        model = [find_weights(self.model), self.model] if self.model.is_dir() else [self.model]
        return [*self.files, *model, *rule_files(rules)]

    def _check(self, resume: bool) -> None:
        if self.output and self.output.is_dir():
            raise AstralError(f"{self.output} is a folder. Name a file to write.")
        if self.output:
            refuse_to_overwrite(self.output, self._files_read)
        if resume and (not self.output or is_stream(self.output)):
            raise AstralError("--resume needs -o, to name the file that was left unfinished.")
        if resume and not can_be_read_twice(self.files):
            raise AstralError("--resume needs files to read: what came down a pipe is gone.")

    def _batches(self, records: Iterable[TextRecord]) -> Iterator[list[TextRecord]]:
        if self.text is not None:
            records = chain([TextRecord({"text": self.text}, "--text")], records)
        return read_ahead(records, TextRecord.characters, max_characters=_BATCH_CHARACTERS)

    def _tag(
        self, tag_in_order: TagInOrder, texts: MeasuredTexts, write: _Write, done: int
    ) -> tuple[int, Failures]:
        """Writes all but the first `done` records. Returns how many there are, and the failures.

        A score's last digit can depend on the batch that it was computed in. So a resumed run
        forms the same batches as an unbroken one, and tags again any that was half written.
        """
        batches, total = peekable(self._batches(texts)), texts.size
        count, failures, passed, written = done, Failures(), 0, done
        while batches and len(batches.peek()) <= written:
            written -= len(batches.peek())
            passed += sum(map(TextRecord.size, next(batches)))
        sent, kept = tee(batches)
        hidden = self._is_on_screen
        with progress("tagging", "bytes", total=total, done=passed, hidden=hidden) as bar:
            for tagged, batch in zip(tag_in_order(sent), kept, strict=True):
                write(tagged.lines[written:])
                count += len(batch) - written
                failures += tagged.failures_from(written)
                written = 0
                bar.set_postfix_str(f"{count:,} records", refresh=False)
                bar.update(sum(map(TextRecord.size, batch)))
        return count, failures

    def _tag_into(self, output: Path, tag: _Tag, resume: bool) -> tuple[int, Failures]:
        settings = self.text, vars(self.reading), self.options, self.format
        identity = __version__, file_stamps(self._files_read), settings
        is_journal = self.format == "jsonl" and not has_gzip_suffix(output)
        with open_journal(output, is_journal, identity, resume) as journal:
            count, failures = tag(journal.append, journal.done)
            if not is_journal:
                self._export(journal.path, output)
        return count, journal.failures + failures

    def _export(self, journal: Path, output: Path) -> None:
        is_parquet = (kind_of(path, self.reading) == "parquet" for path in self.files)
        all_parquet = can_be_read_twice(self.files) and all(is_parquet)
        sources = self.files if all_parquet and self.text is None else ()
        outputs.export(journal, output, self.format, self._style, sources)

    def _print(self, lines: Sequence[bytes]) -> None:
        if self.format == "jsonl":
            typer.echo(b"".join(lines), nl=False)
        else:
            typer.echo("".join(self._style.show(json.loads(line)) for line in lines), nl=False)

    @property
    def _style(self) -> outputs.Style:
        redacted = bool(self.options.get("redact"))
        return outputs.Style(redacted, name_files=len(self.files) > 1, colour=self._is_on_screen)

    @property
    def _is_on_screen(self) -> bool:
        return self.output is None and sys.stdout.isatty()


def _send(whole: Path, pipe: Path | None) -> None:
    with (
        whole.open("rb") as file,
        pipe.open("wb") if pipe else nullcontext(sys.stdout.buffer) as out,
    ):
        shutil.copyfileobj(file, out)
