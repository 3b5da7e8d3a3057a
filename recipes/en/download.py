"""Fetches the corpora's files from their pinned commits, and checks each one's SHA-256."""

from collections.abc import Iterator
from pathlib import Path

import pooch

from astral_allennlp.errors import AstralError
from recipes.en.corpora import Corpus

_FILES = Path(__file__).parent / "lists/files.txt"


def fetch(corpus: Corpus, folder: Path) -> Iterator[Path]:
    """The corpus's files in `folder`. Only those that are missing are downloaded."""
    _comment, *lines = _FILES.read_text("utf-8").splitlines()
    for checksum, name, upstream in map(str.split, lines):
        if not name.startswith(f"{corpus.name}/"):
            continue
        path = folder / name
        url = f"https://raw.githubusercontent.com/{corpus.repository}/{corpus.commit}/{upstream}"
        if not path.exists():
            try:
                pooch.retrieve(url, checksum, path.name, path.parent)
            except (OSError, ValueError) as error:
                raise AstralError(f"could not fetch {url}: {error}") from error
        elif pooch.file_hash(str(path)) != checksum:
            raise AstralError(f"{path} differs from {url}; move it away")
        yield path
