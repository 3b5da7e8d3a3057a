"""Reads rules from a CSV, or from the JSON Lines of spaCy's EntityRuler."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.files import AnyPath
from astral_allennlp.sources.json_lines import open_lines, parse_line
from astral_allennlp.sources.tables import ENCODING_ADVICE, csv_rows, plain_suffix

BUNDLED = {path.stem: path for path in Path(__file__).parent.glob("*.csv")}
_IS_REGEX = {
    "true": True,
    "yes": True,
    "1": True,
    "": False,
    "false": False,
    "no": False,
    "0": False,
}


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
    read = _read_json_lines if plain_suffix(path) in (".jsonl", ".ndjson", ".json") else _read_csv
    for rule in read(path):
        if not isinstance(rule.label, str) or rule.label.strip() in ("", "O"):
            raise AstralError(f"{rule.place}: the label must name a type, not {quote(rule.label)}")
        if not rule.pattern or (isinstance(rule.pattern, str) and rule.pattern.isspace()):
            raise AstralError(f"{rule.place}: the pattern is empty")
        yield rule


def _read_csv(path: Path) -> Iterator[Rule]:
    for row in csv_rows(path, required=("label", "pattern")):
        place = f"{path}:{row.line}"
        if row.error:
            raise AstralError(f"{place}: {row.error.removesuffix(ENCODING_ADVICE)}")
        cells = {name.strip().lower(): cell for name, cell in row.cells.items()}
        if not any(cell.strip() for cell in cells.values()):
            continue
        flag = cells.get("regex", "").strip()
        if flag.lower() not in _IS_REGEX:
            raise AstralError(
                f"{place}: regex must be true or empty, not {quote(flag)}. "
                "A pattern that holds a comma goes in double quotes."
            )
        yield Rule(cells["label"].strip(), cells["pattern"], _IS_REGEX[flag.lower()], place)


def _read_json_lines(path: Path) -> Iterator[Rule]:
    with open_lines(str(path)) as lines:
        for number, line in lines:
            place = f"{path}:{number}"
            try:
                record = parse_line(line)
            except AstralError as error:
                raise AstralError(f"{place}: {error}") from error
            if not isinstance(record, dict) or not isinstance(record.get("pattern"), str | list):
                example = '{"label": "ORG", "pattern": "Acme"}'
                raise AstralError(f"{place}: expected a rule such as {example}")
            yield Rule(record.get("label", ""), record["pattern"], False, place)
