"""The arguments of the commands that read unlabelled text."""

import sys
from typing import Annotated

import typer

from astral_allennlp.errors import AstralError

TEXT_HELP = (
    "Text files, documents (PDF, DOCX, PPTX, XLSX, HTML, mail, subtitles), folders of them, "
    "JSONL, CSV, TSV, Parquet, labelled corpora, or - for standard input."
)
_FORMAT_HELP = "How to read the input, if its suffix does not say: text, lines, jsonl, table…"

Texts = Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", help=TEXT_HELP)]
Text = Annotated[str | None, typer.Option(metavar="STRING", help="Tag this string.")]
Workers = Annotated[int, typer.Option(min=1, help="How many processes to tag in.")]
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on with an OUT that was left unfinished.")
]
TextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column, or JSON key, that holds the text.")
]
TextColumns = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="The column, or JSON key, that holds the text. Repeatable."),
]
Format = Annotated[str | None, typer.Option(metavar="KIND", help=_FORMAT_HELP)]
Encoding = Annotated[
    str | None, typer.Option(help="Of text files and tables. The default is UTF-8.")
]


def or_standard_input(texts: list[str] | None, text: str | None) -> list[str]:
    """The files that were named, or standard input if neither a file nor a string was."""
    if texts or text is not None:
        return texts or []
    if sys.stdin.isatty():
        raise AstralError('Name something to tag: a file, a folder, or --text "Ana left Lima."')
    return ["-"]
