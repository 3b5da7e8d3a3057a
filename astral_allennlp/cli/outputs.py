"""The files that commands write: the option that names one, and the checks before the work."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write, refuse_to_overwrite, refuse_to_replace

Output = Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")]
Page = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]
#: Each kind of output, as messages call it, and its suffixes.
HTML = "an .html file", (".html", ".htm")
ARCHIVE = "a .tar.gz", (".tar.gz", ".tgz")


def check_output(
    output: Path, kind: tuple[str, tuple[str, ...]], inputs: Iterable[Path], force: bool
) -> None:
    """Only a file of the same kind may be replaced: `-o *.jsonl` would replace the first match."""
    name, suffixes = kind
    if output.is_dir():
        raise AstralError(f"{output} is a folder. Name {name} to write.")
    if output.is_file() and output.stat().st_size and not output.name.lower().endswith(suffixes):
        raise AstralError(f"{output} exists and is not {name}; choose another with -o.")
    refuse_to_overwrite(output, inputs)
    refuse_to_replace(output, force)


def write_page(output: Path, page: str) -> None:
    with atomic_write(output) as temporary:
        # JSON input can hold half a surrogate pair, which UTF-8 cannot.
        temporary.write_text(page, encoding="utf-8", errors="replace")
    typer.echo(f"Wrote {output}")
