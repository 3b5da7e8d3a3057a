"""Reads rules from a CSV, a plain list, or the patterns of spaCy's EntityRuler."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.sources.json_lines import parse_values
from astral_allennlp.sources.tables import MissingColumn, read_table
from astral_allennlp.sources.text_files import SAVE_AS_UTF8, check_length, plain_suffix, read_lines
from astral_allennlp.tagging.rules.rule_sources import RuleSource

_TRUE, _FALSE = ("true", "yes", "1"), ("", "false", "no", "0")


@dataclass(frozen=True)
class Rule:
    label: str
    #: A phrase, a regular expression, or one of spaCy's token patterns.
    pattern: str | list[dict[str, Any]]
    is_regex: bool
    #: Its file and line, for messages.
    place: str


def read_rules(source: RuleSource) -> list[Rule]:
    path = source.find_file()
    if plain_suffix(path) in (".jsonl", ".ndjson", ".json"):
        rules = list(_read_json(path, source.label))
    else:
        rules = list(_read_list(path, source.label) if source.label else _read_csv(path))
    for rule in rules:
        if not isinstance(rule.label, str) or not rule.label.strip():
            raise AstralError(f"{rule.place}: the label must name a type, not {quote(rule.label)}")
        if not rule.pattern or (isinstance(rule.pattern, str) and rule.pattern.isspace()):
            raise AstralError(f"{rule.place}: the pattern is empty")
    if not rules:
        raise AstralError(f"{path}: there are no rules in this file.")
    return rules


def _read_list(path: Path, label: str) -> Iterator[Rule]:
    for number, line in read_lines(path, advice=SAVE_AS_UTF8):
        place = f"{path}:{number}"
        try:
            check_length(line)
        except AstralError as error:
            raise AstralError(f"{place}: {error}") from error
        # A spreadsheet pads a row with separators, and quotes a cell that holds one.
        phrase = line.strip().strip(",;\t ")
        if {"label", "pattern"} <= set(re.split(r"\W+", phrase.lower())):
            raise AstralError(f"{place}: this file has its own labels, so leave out `{label}=`.")
        if len(phrase) > 1 and phrase[0] == phrase[-1] == '"':
            phrase = phrase[1:-1].replace('""', '"')
        elif "\t" in phrase:
            raise AstralError(f"{place}: a list has one phrase on each line, and this has columns.")
        if phrase.strip():
            yield Rule(label, phrase, False, place)


def _read_csv(path: Path) -> Iterator[Rule]:
    try:
        rows = list(read_table(path, read_lines(path, advice=SAVE_AS_UTF8), ["label", "pattern"]))
    except MissingColumn as error:
        advice = f"For a list with a phrase on each line, give its type too: TYPE={path}"
        raise AstralError(f"{error} {advice}") from error
    for row in rows:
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


def _read_json(path: Path, label: str | None) -> Iterator[Rule]:
    """With a `label`, the file may hold bare phrases, and every rule in it has that type."""
    text = "".join(line for _, line in read_lines(path, advice=SAVE_AS_UTF8))
    for line, value in parse_values(path, text):
        is_array = isinstance(value, list)
        for number, record in enumerate(value if is_array else [value], 1):
            place = f"{path}, record {number}" if is_array else f"{path}:{line}"
            if label and isinstance(record, str):
                record = {"pattern": record}
            if not isinstance(record, dict) or not isinstance(record.get("pattern"), str | list):
                example = '{"label": "ORG", "pattern": "Acme"}'
                raise AstralError(f"{place}: expected a rule such as {example}")
            yield Rule(label or record.get("label", ""), record["pattern"], False, place)
