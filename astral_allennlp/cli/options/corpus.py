"""The options that say how to read and write a corpus. Ordinary files need none."""

from collections.abc import Iterable
from typing import Annotated

import typer

from astral_allennlp.cli.options.groups import flag_group
from astral_allennlp.corpus.format_table import READABLE, WRITABLE
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.parsing.offsets import CONVENTIONS
from astral_allennlp.messages import log

To = Annotated[str | None, typer.Option(help=f"One of {', '.join(WRITABLE)}.")]
Scheme = Annotated[str, typer.Option(help="To write: BIO, BIOES, BIOUL, BMES, IOB1 or IO.")]
Reviewed = Annotated[
    bool, typer.Option("--reviewed", help="A person has checked the predictions in the data.")
]

with_read_options = flag_group(
    "options",
    ReadOptions,
    panel="Reading",
    encoding="Such as cp1252 or utf-16, if not UTF-8.",
    format=f"One of {', '.join(READABLE)}. By default the content decides.",
    word_column="A number from 1, a header's name or a JSON key.",
    tag_column="The same, for the tags; -1 is the last.",
    labels="What tags 0, 1, 2... mean: O,B-PER,I-PER.",
    language="Whose rules split raw text, such as es.",
    outside="The tag of words outside any entity, if not O.",
    offsets=f"How spans count: {', '.join(CONVENTIONS)}. By default, whichever fits.",
)


def warn(warnings: Iterable[object]) -> None:
    for warning in warnings:
        log.warning(warning)
