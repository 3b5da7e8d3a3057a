"""Reads rules from a CSV, or from the patterns of spaCy's EntityRuler as JSON Lines or an array."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.files import AnyPath
from astral_allennlp.sources.json_lines import parse_values
from astral_allennlp.sources.tables import read_table
from astral_allennlp.sources.text_files import SAVE_AS_UTF8, plain_suffix, read_lines

BUNDLED = {path.stem: path for path in Path(__file__).parent.glob("*.csv")}
_TRUE, _FALSE = ("true", "yes", "1"), ("", "false", "no", "0")


@dataclass(frozen=True)
class Rule:
    label: str
    #: A phrase, a regular expression, or one of spaCy's token patterns.
    pattern: str | list[dict[str, Any]]
    is_regex: bool
    #: Its file and line, for messages.
    place: str


def find_rule_file(name: AnyPath) -> Path:
    """A file that exists wins over a bundled set of the same name."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if str(name) in BUNDLED:
        return BUNDLED[str(name)]
    raise AstralError(
        f"{name}: there is no such file of rules. The bundled ones are: {', '.join(BUNDLED)}."
    )


def read_rules(name: AnyPath) -> Iterator[Rule]:
    path = find_rule_file(name)
    read = _read_json if plain_suffix(path) in (".jsonl", ".ndjson", ".json") else _read_csv
    for rule in read(path):
        if not isinstance(rule.label, str) or rule.label.strip() in ("", "O"):
            raise AstralError(f"{rule.place}: the label must name a type, not {quote(rule.label)}")
        if not rule.pattern or (isinstance(rule.pattern, str) and rule.pattern.isspace()):
            raise AstralError(f"{rule.place}: the pattern is empty")
        yield rule


def _read_csv(path: Path) -> Iterator[Rule]:
    for row in read_table(path, read_lines(path, advice=SAVE_AS_UTF8), ["label", "pattern"]):
        place = f"{path}:{row.line}"
        if row.error:
            raise AstralError(f"{place}: {row.error}")
        cells = {name.strip().lower(): cell for name, cell in row.cells.items()}
        if not any(cell.strip() for cell in cells.values()):
            continue
        flag = cells.get("regex", "").strip()
        if flag.lower() not in _TRUE + _FALSE:
            raise AstralError(
                f"{place}: regex must be true or empty, not {quote(flag)}. "
                "A pattern that holds a comma goes in double quotes."
            )
        yield Rule(cells["label"].strip(), cells["pattern"], flag.lower() in _TRUE, place)


def _read_json(path: Path) -> Iterator[Rule]:
    text = "".join(line for _, line in read_lines(path, advice=SAVE_AS_UTF8))
    for line, value in parse_values(path, text):
        is_array = isinstance(value, list)
        for number, record in enumerate(value if is_array else [value], 1):
            place = f"{path}, record {number}" if is_array else f"{path}:{line}"
            if not isinstance(record, dict) or not isinstance(record.get("pattern"), str | list):
                example = '{"label": "ORG", "pattern": "Acme"}'
                raise AstralError(f"{place}: expected a rule such as {example}")
            yield Rule(record.get("label", ""), record["pattern"], False, place)
