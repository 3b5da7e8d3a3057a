"""Lists the files of text that a command was given, with those in its folders."""

import os
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath, walk
from astral_allennlp.messages import log
from astral_allennlp.sources.documents.kinds import DOCUMENT_KINDS
from astral_allennlp.sources.partitions import without_writers_files
from astral_allennlp.sources.text_files import STANDARD_INPUT, FileError, plain_suffix
from astral_allennlp.sources.texts import KIND_BY_SUFFIX, TextOptions

_ALWAYS_INPUTS = {"text", *DOCUMENT_KINDS} - {"html", "xlsx"}


def find_files(
    texts: AnyPath | Iterable[AnyPath],
    options: TextOptions,
    output: Path | None = None,
    advice: str = "",
) -> list[Path]:
    """The files to read, in order. `advice` is added to the error for one that does not exist.

    A folder gives its text files and documents. With a `text_column` or a `format`, it gives its
    tables too. There is a warning if it holds any other file.
    """
    files, skipped = [], []
    for text in [texts] if isinstance(texts, str | PathLike) else texts:
        path = Path(text).expanduser()
        if os.path.isdir(path):  # noqa: PTH112 - unlike Path's, this takes any string
            inside = [each for each in _visible_files(path) if not _is_same(each, output)]
            inside = without_writers_files(path, inside)
            chosen = [each for each in inside if _is_wanted(each, options)]
            if not chosen:
                raise AstralError(
                    f"{text} holds no text file or document. For a folder of tables or JSON Lines, "
                    "name the text's column with --text-column."
                )
            files += chosen
            skipped += [each for each in inside if not _is_wanted(each, options)]
        elif path == STANDARD_INPUT or os.path.exists(path):  # noqa: PTH110
            files.append(path)
        else:
            raise AstralError(f"{text}: there is no such file or folder. {advice}".rstrip())
    if skipped:
        count = f"{len(skipped):,} file{'s' * (len(skipped) > 1)}"
        log.warning(f"{count} left out as not text or a known document, first %s", skipped[0])
    return files


def can_be_read_twice(files: Sequence[Path]) -> bool:
    """Standard input and pipes cannot."""
    return not any(
        path == STANDARD_INPUT or path.is_fifo() or path.is_char_device() for path in files
    )


def _is_wanted(path: Path, options: TextOptions) -> bool:
    kind = KIND_BY_SUFFIX.get(plain_suffix(path))
    if options.format in DOCUMENT_KINDS:  # as for a Maildir, whose files have no suffix
        return kind in (options.format, None)
    if kind in DOCUMENT_KINDS:
        return not options.format
    return kind == "text" or bool(kind and (options.text_column or options.format))


def _visible_files(folder: Path) -> list[Path]:
    try:
        return list(walk(folder, _is_visible))
    except OSError as error:  # a job that redacts leaves the name out of a FileError
        cause = f"it cannot be listed: {error.strerror}"
        raise FileError(error.filename or folder, None, cause) from error


def _is_visible(path: Path) -> bool:
    """Office keeps a hidden `~$` file beside each document that is open."""
    return not path.name.startswith((".", "~$"))


def _is_same(path: Path, output: Path | None) -> bool:
    """An earlier run's output is no input. A text or a PDF of that name is, and is protected."""
    if output is None or KIND_BY_SUFFIX.get(plain_suffix(path)) in _ALWAYS_INPUTS:
        return False
    return path.name == output.name and path.resolve() == output.resolve()
