"""Reads and writes JSON. In JSON Lines, one line that is not JSON spoils no other."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import Any

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.files import AnyPath
from astral_allennlp.sources.text_files import SAVE_AS_UTF8, FileError, check_length, read_lines

_TOO_DEEP = "the JSON is nested too deeply, or a number is too long"
# Files that were joined keep each one's byte-order mark.
_NOT_A_GAP = re.compile(r"[^\s\ufeff]")
# Python writes these two words for floats, though JSON has neither. 1e999 reads back as infinite.
_IN_JSON = {"Infinity": "1e999", "NaN": "null"}
_STRING_OR_NOT_FINITE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|Infinity|NaN')


def read_json_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number. JSON is always UTF-8."""
    lines = read_lines(path, advice=SAVE_AS_UTF8)
    return ((number, line) for number, line in lines if line.strip())


def parse_line(line: str) -> Any:
    check_length(line)
    try:
        return json.loads(line.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        if line.strip() == "[":
            raise AstralError("an array begins here, so this is .json and not JSON Lines") from None
        raise AstralError(
            f"the line is not one whole JSON record: {error.msg} (column {error.pos + 1})"
        ) from error
    except (RecursionError, ValueError) as error:
        raise AstralError(_TOO_DEEP) from error


def parse_values(path: AnyPath, text: str) -> Iterator[tuple[int, Any]]:
    """The one value of a JSON file, or each of several in a row, with the line where it begins."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while found := _NOT_A_GAP.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # A record that is cut short is noticed only where the next begins, or the file ends.
            if error.pos > start and (error.colno == 1 or error.pos == len(text)):
                raise FileError(path, line, "this is not valid JSON: it is cut short") from error
            rest = quote(text[error.pos : error.pos + 20].partition("\n")[0])
            cause = f"this is not valid JSON: {error.msg}, at {rest} (column {error.colno})"
            raise FileError(path, error.lineno, cause) from error
        except (RecursionError, ValueError) as error:
            raise FileError(path, line, _TOO_DEEP) from error
        yield line, value


def dump_line(record: object) -> str:
    """One line of valid JSON. A value that JSON has no type for, such as a date, becomes text."""
    line = json.dumps(record, ensure_ascii=False, default=_as_text)
    if "Infinity" in line or "NaN" in line:
        line = _STRING_OR_NOT_FINITE.sub(lambda found: _IN_JSON.get(found[0], found[0]), line)
    # UTF-8 cannot hold a lone surrogate, and Python's escape for one is also JSON's.
    return f"{line.encode(errors='backslashreplace').decode()}\n"


def _as_text(value: object) -> str:
    return b64encode(value).decode() if isinstance(value, bytes) else str(value)


def as_array(lines: Iterable[str]) -> Iterator[str]:
    """JSON Lines as the pieces of one JSON array, still with a record on each line."""
    yield "["
    for number, line in enumerate(lines):
        yield (",\n" if number else "\n") + line.rstrip("\n")
    yield "\n]\n"
