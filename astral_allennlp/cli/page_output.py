"""Writing the HTML page that a command makes."""

from collections.abc import Iterable
from pathlib import Path

import typer

from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write, refuse_to_overwrite


def check_page_output(output: Path, inputs: Iterable[Path]) -> None:
    # `-o *.jsonl` would otherwise replace the first of those files.
    is_html = output.suffix.lower() in (".html", ".htm")
    if output.is_file() and not is_html and output.stat().st_size:
        raise AstralError(f"{output} exists and is not an .html file; choose another with -o.")
    if output.is_dir():
        raise AstralError(f"{output} is a folder; name a file, such as {output / 'report.html'}.")
    refuse_to_overwrite(output, inputs)


def write_page(output: Path, page: str) -> None:
    with atomic_write(output) as temporary:
        # JSON input can hold half a surrogate pair, which UTF-8 cannot.
        temporary.write_text(page, encoding="utf-8", errors="replace")
    typer.echo(f"Wrote {output}")
