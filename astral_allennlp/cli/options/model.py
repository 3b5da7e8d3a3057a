"""The arguments of the commands that take a model and tag with it."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from astral_allennlp.cli.options.groups import flag_group
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.options import OTHER_TYPES

MODEL_HELP = "A model.tar.gz, a run's folder, or a shipped model such as en or multi."

ModelArgument = Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)]
_TAGGING_HELP = f"{MODEL_HELP} auto gives English to en, and all else to multi."
TaggingArgument = Annotated[str, typer.Argument(metavar="[MODEL]", help=_TAGGING_HELP)]
Model = Annotated[str, typer.Option("--model", metavar="MODEL", help=_TAGGING_HELP)]
Device = Annotated[str, typer.Option(help="A torch device, such as cuda.")]
Precision = Annotated[str, typer.Option(help="int8 is faster on a CPU.")]
Types = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Report only these types.")]
Thresholds = Annotated[
    list[str] | None,
    typer.Option(
        metavar="P",
        help="Leave out entities that score under this. PER=0.9 sets it for one type. "
        "It replaces a threshold that `astral calibrate` stored.",
    ),
]
RuleFiles = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE",
        help="A CSV or JSONL of rules; TYPE=FILE, for a list of phrases; or the bundled set "
        "`personal` or `contacts`. Put ignore-case: before a file to match in any letter case.",
    ),
]
LineBreaks = Annotated[
    str | None,
    typer.Option(
        help="Whether a line break ends a sentence: auto, split (always) or join (never)."
    ),
]
Language = Annotated[
    str | None,
    typer.Option(
        metavar="CODE", help="The text's language, such as de. Nothing is then detected or refused."
    ),
]
NBest = Annotated[int, typer.Option(min=0, help="Add this many whole taggings.")]
Probabilities = Annotated[
    bool, typer.Option("--probabilities", help="Add each word's probability of each type.")
]
Redact = Annotated[bool, typer.Option("--redact", help="Replace each entity by its type: \\[PER].")]
NumberPeople = Annotated[
    bool, typer.Option("--number-people", help="With --redact: \\[PER_1], \\[PER_2].")
]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="With --redact: leave this field as it is. Repeatable."),
]


def tagger_options(
    device: Device = "cpu",
    types: Types = None,
    threshold: Thresholds = None,
    rules: RuleFiles = None,
    redact: Redact = False,
    number_people: NumberPeople = False,
    keep: Keep = None,
    line_breaks: LineBreaks = None,
    language: Language = None,
    n_best: NBest = 0,
    probabilities: Probabilities = False,
    precision: Precision = "auto",
) -> dict[str, Any]:
    """The keywords of `load`, which have the names of these parameters."""
    return {
        **locals(),
        "types": joined(types),
        "threshold": _parse_thresholds(threshold),
        "rules": rules or (),
    }


with_tagger_options = flag_group("options", tagger_options)


def joined(given: Sequence[str] | None) -> str | None:
    """`--types A --types B,C` is `--types A,B,C`."""
    return ",".join(given) if given else None


def _parse_thresholds(given: Sequence[str] | None) -> dict[str, float]:
    """Reads any number of `0.5` and `PER=0.9`, repeated or joined by commas."""
    thresholds = {}
    for setting in (part for option in given or () for part in option.split(",")):
        label, _, value = setting.rpartition("=")
        label = label.strip() or OTHER_TYPES
        if label in thresholds:
            types = "all types" if label == OTHER_TYPES else label
            raise AstralError(f"--threshold is given twice for {types}. Give it once.")
        try:
            thresholds[label] = float(value)
        except ValueError as error:
            raise AstralError(f"--threshold takes 0.5 or PER=0.5, not {setting!r}") from error
    return thresholds
