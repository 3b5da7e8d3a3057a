"""Reads any file as text to be tagged: one of `sources`, or a corpus without its labels."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from more_itertools import spy

from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.messages import progress
from astral_allennlp.sources.documents.contents import UnreadableDocument
from astral_allennlp.sources.documents.kinds import DOCUMENT_KINDS
from astral_allennlp.sources.folders import can_be_read_twice
from astral_allennlp.sources.json_lines import parse_line
from astral_allennlp.sources.parquet import PARQUET_MAGIC
from astral_allennlp.sources.partitions import partition_columns
from astral_allennlp.sources.records import TEXT_KEYS
from astral_allennlp.sources.tables import MissingColumn
from astral_allennlp.sources.text_files import FileError, NotText, decode, open_bytes, plain_suffix
from astral_allennlp.sources.texts import KINDS, TextOptions, TextRecord, kind_of

#: No corpus is kept after this much input, which is about a million words.
_MAX_KEPT_CHARACTERS = 15_000_000
_SAMPLE_LENGTH = 20_000
_SAVE_AS = {
    **dict.fromkeys([".doc", ".odt", ".rtf"], ".docx"),
    **dict.fromkeys([".xls", ".ods"], ".xlsx or CSV"),
    **dict.fromkeys([".ppt", ".odp"], ".pptx"),
    ".msg": ".eml",
    ".pst": ".mbox",
}
_ENTITY_TAG = re.compile(r'[\s,;]"?[BISU]-\w')
_OUTSIDE_TAG = re.compile(r'[\s,;]"?O"?([\s,;]|$)')
_ANY_TAG = re.compile(rf'{_OUTSIDE_TAG.pattern}|[\s,;]"?[BIESLUM]-\w|^#|^-DOCSTART-')


def read_texts(files: Iterable[Path], options: TextOptions) -> Iterator[TextRecord]:
    """A file that cannot be read, or read to its end, gives a record that says why."""
    _check_options(options)
    for path in files:
        try:
            records, partition = _read_file(path, options), partition_columns(path)
            yield from (replace(r, partition=partition) for r in records) if partition else records
        except FileError as error:
            yield TextRecord(error, str(path), error.line)
        except UnreadableDocument as error:
            yield TextRecord(error, str(path))
        except (AstralError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).removeprefix(f"{path}: ")
            yield TextRecord(AstralError(cause), str(path))


class MeasuredTexts:
    """The records of some files, with their total size if they can be read twice.

    Measuring reads them through once, which takes a moment beside the time that tagging does. If no
    table has the text's column then the mistake is in the command, and it is refused then.
    Documents are slow to read, so each counts as the size of its file, and is read only once.
    """

    def __init__(self, files: Sequence[Path], options: TextOptions) -> None:
        _check_options(options)
        self._files, self._options = files, options
        #: The records of files that are not read again: a labelled corpus, which takes as long to
        #: parse as a student takes to tag it, and a file that is not text, which fails whole.
        self._kept: dict[Path, list[TextRecord]] = {}
        #: The sum of the records' sizes.
        self.size = self._measure() if can_be_read_twice(files) else None

    def records_of(self, path: Path) -> Iterable[TextRecord]:
        return self._kept.get(path) or read_texts([path], self._options)

    def _measure(self) -> int:
        total = 0
        lacking: list[MissingColumn] = []
        with progress("counting", "records") as bar:
            for number, path in enumerate(self._files):
                kind = kind_of(path, self._options)
                may_all_lack = len(lacking) == number and self._options.text_column
                if kind in DOCUMENT_KINDS and not (kind == "xlsx" and may_all_lack):
                    total += path.stat().st_size if path.exists() else 0
                    continue
                before, kept = total, []
                for record in read_texts([path], self._options):
                    if isinstance(record.content, MissingColumn):
                        lacking.append(record.content)
                    elif isinstance(record.content, NotText):
                        total, kept = before, [record]
                    elif kind == "xlsx" or (record.from_corpus and before < _MAX_KEPT_CHARACTERS):
                        kept.append(record)
                    total += record.size()
                    bar.update()
                self._kept[path] = kept
        if lacking and len(lacking) == len(self._files):
            raise lacking[0]
        return total


def _check_options(options: TextOptions) -> None:
    if options.format not in (None, *KINDS):
        from astral_allennlp.corpus.reading import FORMATS

        if options.format not in (known := [*KINDS, *FORMATS]):
            advice = did_you_mean(options.format, known) or f" Choose from {', '.join(known)}."
            raise AstralError(f"There is no format {options.format}.{advice}")
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError as error:
        raise AstralError(f"There is no text encoding {options.encoding}.") from error


def _read_file(path: Path, options: TextOptions) -> Iterable[TextRecord]:
    """Corpora are saved as .txt, .csv and .json too, and their tags are no part of their text."""
    kind = kind_of(path, options)
    if kind not in KINDS or kind == "text" and not options.format and _is_columns(path, options):
        return _read_corpus(path, options)
    try:
        first, records = spy(KINDS[kind](path, options))
    except MissingColumn:
        if kind == "table" and not options.text_column and _is_columns(path, options):
            return _read_corpus(path, options)
        raise
    except NotText as error:
        if kind == "table" and path.is_file():
            with open_bytes(path) as file:
                if file.read(len(PARQUET_MAGIC)) == PARQUET_MAGIC:
                    raise AstralError("this is Parquet; add --format parquet") from error
        raise
    if kind == "json" and first and not _has_text(first[0]):  # it may be a tool's export
        with suppress(AstralError):
            return _read_corpus(path, options)
    return records


def _read_corpus(path: Path, options: TextOptions) -> list[TextRecord]:
    """A corpus's own words and sentences, without its labels."""
    from astral_allennlp.corpus.reading import read_corpus

    try:
        corpus = read_corpus(path, ReadOptions(encoding=options.encoding, format=options.format))
    except AstralError as error:
        if plain_suffix(path) in _SAVE_AS:
            advice = f"save it as {_SAVE_AS[plain_suffix(path)]}"
            raise AstralError(f"this kind of document cannot be read; {advice}") from error
        if options.format or _ENTITY_TAG.search(_beginning(path, options)):
            raise
        raise AstralError(
            "its suffix does not say how to read it, and it is not a labelled corpus. "
            "Add --format text, lines, jsonl or table"
        ) from error
    records = []
    for document in corpus.documents:
        sentences = [list(sentence.words) for sentence in document.sentences]
        record = {**document.fields, "text": document.text, "sentences": sentences}
        records.append(TextRecord(record, str(path), document.sentences[0].line, from_corpus=True))
    return records


def _has_text(record: TextRecord) -> bool:
    value = parse_line(str(record.content))
    keys = record.text_keys or TEXT_KEYS
    return isinstance(value, dict) and any(key in value for key in keys)


def _is_columns(path: Path, options: TextOptions) -> bool:
    """Whether nearly every line has a word and a tag."""
    sample = _beginning(path, options)
    lines = list(filter(str.strip, sample.split("\n"))) if _ENTITY_TAG.search(sample) else []
    # The first line may be a header. With no `O`, it is likelier the title of a `U-turn` story.
    rows = lines[1:] if _OUTSIDE_TAG.search(sample) else lines
    untagged = sum(_ANY_TAG.search(line) is None for line in rows)
    return len(lines) > 1 and untagged <= len(lines) / 20


def _beginning(path: Path, options: TextOptions) -> str:
    """Enough to show whether a file has tags. Latin-1 shows those in any superset of ASCII."""
    if not path.is_file():
        return ""
    sample, encoding = "", options.encoding or "latin-1"
    with suppress(FileError):
        for _, piece in decode(open_bytes(path), path, encoding, piece_length=_SAMPLE_LENGTH):
            if len(sample := sample + piece) > _SAMPLE_LENGTH:
                break
    return sample
