import shutil
from typing import Annotated

import typer
from rich.filesize import decimal

from astral_allennlp.cache import ENTRIES, cache_folder


def cache(clear: Annotated[bool, typer.Option("--clear", help="Empty it.")] = False) -> None:
    """Show where the cache of features, converted encoders and vectors is, and how large."""
    entries = [path for pattern in ENTRIES for path in cache_folder().glob(pattern)]
    files = (path for entry in entries for path in (entry, *entry.rglob("*")) if path.is_file())
    size = sum(path.stat().st_size for path in files)
    for entry in entries if clear else ():
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    typer.echo(f"{cache_folder()}: {decimal(size)}{' cleared' if clear else ''}")
