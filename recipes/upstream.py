"""Whose work a corpus is, and how to fetch its files from a pinned commit."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pooch

from astral_allennlp.archive.manifest import CreditedCorpus
from astral_allennlp.errors import AstralError

#: A list for each corpus. A line is a file's SHA-256, its local path, and its path upstream.
_CHECKSUMS = Path(__file__).parent / "checksums"


@dataclass(frozen=True)
class Upstream:
    #: Its local folder, and its list in `checksums/`.
    name: str
    title: str
    credit: str
    terms: str
    #: On GitHub.
    repository: str
    commit: str

    @property
    def credited(self) -> CreditedCorpus:
        """Its entry in a model's card."""
        url = f"https://github.com/{self.repository}/tree/{self.commit}"
        return CreditedCorpus(self.title, self.credit, self.terms, url)

    def fetch(self, corpora: Path) -> Iterator[Path]:
        """Its files in the folder `corpora`. Only those that are missing are downloaded."""
        lines = (_CHECKSUMS / f"{self.name}.txt").read_text("utf-8").splitlines()
        for checksum, local, upstream in map(str.split, lines):
            path = corpora / self.name / local
            url = f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{upstream}"
            if not path.exists():
                try:
                    pooch.retrieve(url, checksum, path.name, path.parent)
                except (OSError, ValueError) as error:
                    raise AstralError(f"could not fetch {url}: {error}") from error
            elif pooch.file_hash(str(path)) != checksum:
                raise AstralError(f"{path} differs from {url}; move it away")
            yield path
