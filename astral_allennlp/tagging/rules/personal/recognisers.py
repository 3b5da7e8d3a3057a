r"""Reads the files in `kinds/`, each of which describes one kind of identifier.

Patterns see a text's `plain_characters`, with `○` for each letter of an unspaced script. They are
verbose: a space is written `\ `. If one has a group called `value`, that is its match. So that
time is linear in the text, every repeat has a bound, unless nothing after it can fail.

    label              The type of its matches.
    needs              Nothing is sought with `patterns` in a text that lacks this.
    patterns           Sought everywhere.
    unspaced_patterns  The same, but they see the letters of Chinese, Japanese and Korean.
    [[announced]]      A `pattern` that is tried just after each of its `cues`.
    cues               A number that soon follows one of these is of this kind, even a short one.
    number_shapes      A number of such a shape is of this kind, if no cue says otherwise.
    [parts]            Pieces of patterns, which the others include as <<name>>.
    keeps              Which marks of punctuation may end a match.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import regex

from astral_allennlp.tagging.rules.personal.characters import plain_characters
from astral_allennlp.tagging.rules.personal.common_words import COMMON_WORDS

KINDS_FOLDER = Path(__file__).parent / "kinds"
_PART = regex.compile(r"<<(\w+)>>")
_SHARED_PARTS = {
    # What stands between a field's name and its value, in a form, in JSON or in a table of HTML.
    "colon": r"""\.?["']?[\ \t*]{0,8}+[:=][\ \t*]{0,40}+(?:\n[\ \t]{0,8}+)?""",
    "start": r"(?<![^\W_])",
    "end": r"(?![^\W_])",
    "common": r"(?i:\L<common>)(?![-.!@\#$%&*+]?\w)",
}


@dataclass(frozen=True)
class Announced:
    cues: tuple[str, ...]
    pattern: regex.Pattern[str]


@dataclass(frozen=True)
class Recogniser:
    label: str
    needs: regex.Pattern[str]
    patterns: tuple[regex.Pattern[str], ...]
    unspaced_patterns: tuple[regex.Pattern[str], ...]
    announced: tuple[Announced, ...]
    cues: tuple[str, ...]
    number_shapes: tuple[regex.Pattern[str], ...]
    keeps: str


def read_recogniser(kind: str) -> Recogniser:
    stored = tomllib.loads((KINDS_FOLDER / f"{kind}.toml").read_text(encoding="utf-8"))
    parts = _SHARED_PARTS | stored.get("parts", {})

    def compiled(pattern: str) -> regex.Pattern[str]:
        return compile_pattern(pattern, parts)

    return Recogniser(
        label=stored["label"],
        needs=compiled(stored.get("needs", "")),
        patterns=tuple(map(compiled, stored.get("patterns", ()))),
        unspaced_patterns=tuple(map(compiled, stored.get("unspaced_patterns", ()))),
        announced=tuple(
            Announced(listed(each["cues"]), compiled(each["pattern"]))
            for each in stored.get("announced", ())
        ),
        cues=listed(stored.get("cues", "")),
        number_shapes=tuple(map(compiled, stored.get("number_shapes", ()))),
        keeps=stored.get("keeps", ""),
    )


def compile_pattern(pattern: str, parts: dict[str, str]) -> regex.Pattern[str]:
    while _PART.search(pattern):
        pattern = _PART.sub(lambda part: f"(?:{parts[part[1]]}\n)", pattern)
    return regex.compile(pattern, regex.VERBOSE, ignore_unused=True, common=COMMON_WORDS)


def listed(phrases: str) -> tuple[str, ...]:
    """The phrases between commas, as they look in a text's plain characters in lower case."""
    return tuple(filter(None, map(str.strip, plain_characters(phrases).lower().split(","))))
