"""The arguments of the commands that read unlabelled text."""

from typing import Annotated

import typer

TEXT_HELP = (
    "Text files, documents (PDF, DOCX, PPTX, XLSX, HTML, mail, subtitles), folders of them, "
    "JSONL, CSV, TSV, Parquet, labelled corpora, or - for standard input."
)
_FORMAT_HELP = "How to read the input, if its suffix does not say: text, lines, jsonl, table…"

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
