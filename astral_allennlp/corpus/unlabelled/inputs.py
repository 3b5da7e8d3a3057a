"""Lists the files of text that a command was given, and measures them for its progress bar."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from astral_allennlp.corpus.unlabelled.texts import (
    KIND_BY_SUFFIX,
    KINDS,
    STANDARD_INPUT,
    TextOptions,
    TextRecord,
    read_texts,
)
from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.files import AnyPath, walk
from astral_allennlp.messages import log, progress
from astral_allennlp.sources.tables import MissingColumn, plain_suffix

#: No corpus is kept after this much input, which is about a million words.
_MAX_KEPT_CHARACTERS = 15_000_000


def _check_options(options: TextOptions) -> None:
    from astral_allennlp.corpus.reading import FORMATS

    if options.format not in (None, *(known := [*KINDS, *FORMATS])):
        advice = did_you_mean(options.format, known) or f" Choose from {', '.join(known)}."
        raise AstralError(f"There is no format {options.format}.{advice}")
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError as error:
        raise AstralError(f"There is no text encoding {options.encoding}.") from error


def find_files(
    texts: AnyPath | Iterable[AnyPath],
    options: TextOptions,
    output: Path | None = None,
    advice: str = "",
) -> list[Path]:
    """The files to read, in order. `advice` is added to the error for one that does not exist.

    A folder gives its text files. With a `text_column` or a `format`, it gives its tables too.
    There is a warning if it holds any other file.
    """
    _check_options(options)
    takes_tables = options.text_column or options.format
    wanted = [suffix for suffix, kind in KIND_BY_SUFFIX.items() if kind == "text" or takes_tables]
    files, skipped = [], []
    for text in [texts] if isinstance(texts, str | PathLike) else texts:
        path = Path(text).expanduser()
        if os.path.isdir(path):  # noqa: PTH112 - unlike Path's, this takes any string
            inside = [each for each in walk(path, _is_visible) if not _is_same(each, output)]
            chosen = [each for each in inside if plain_suffix(each) in wanted]
            if not chosen:
                raise AstralError(
                    f"{text} holds no .txt or .md file. For a folder of tables or JSON Lines, "
                    "name the text's column with --text-column."
                )
            files += chosen
            skipped += [each for each in inside if plain_suffix(each) not in wanted]
        elif path == STANDARD_INPUT or os.path.exists(path):  # noqa: PTH110
            files.append(path)
        else:
            raise AstralError(f"{text}: there is no such file or folder. {advice}".rstrip())
    if skipped:
        count = f"{len(skipped):,} file{'s' * (len(skipped) > 1)}"
        log.warning(f"{count} left out as not .txt or .md, first {skipped[0]}")
    return files


def can_be_read_twice(files: Sequence[Path]) -> bool:
    """Standard input and pipes cannot."""
    return not any(
        path == STANDARD_INPUT or path.is_fifo() or path.is_char_device() for path in files
    )


class MeasuredTexts:
    """The records of some files, with their total size if they can be read twice.

    Measuring reads them through once, which takes a moment beside the time that tagging does. If no
    table has the text's column then the mistake is in the command, and it is refused then.
    """

    def __init__(self, files: Sequence[Path], options: TextOptions) -> None:
        self._files, self._options = files, options
        #: A labelled corpus takes as long to parse as a student takes to tag it, so it is kept.
        self._corpora: dict[Path, list[TextRecord]] = {}
        self.characters = self._measure() if can_be_read_twice(files) else None

    def __iter__(self) -> Iterator[TextRecord]:
        for path in self._files:
            yield from self._corpora.get(path) or read_texts([path], self._options)

    def _measure(self) -> int:
        total, lacking = 0, []
        with progress("counting", "records") as bar:
            for path in self._files:
                has_room, kept = total < _MAX_KEPT_CHARACTERS, []
                for record in read_texts([path], self._options):
                    total += record.characters()
                    bar.update()
                    if isinstance(record.content, MissingColumn):
                        lacking.append(record)
                    if has_room and record.from_corpus:
                        kept.append(record)
                if kept:
                    self._corpora[path] = kept
        if lacking and len(lacking) == len(self._files):
            raise AstralError(f"{lacking[0].place}: {lacking[0].content}")
        return total


def _is_visible(path: Path) -> bool:
    return not path.name.startswith(".")


def _is_same(path: Path, output: Path | None) -> bool:
    """An earlier run's output is no input. A text file of that name is, and is then protected."""
    if (
        output is None
        or path.name != output.name
        or KIND_BY_SUFFIX.get(plain_suffix(path)) == "text"
    ):
        return False
    return path.resolve() == output.resolve()
