"""Finds a folder's train, dev and test files, and divides a corpus that has none."""

import math
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import TypeVar

from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document

Item = TypeVar("Item")
Documents = tuple[Document, ...]

# A whole word of the file's name, so that `latest.conll` and `devices.csv` are not taken.
_NAMES = {
    "train": {"train", "training"},
    "dev": {"dev", "devel", "development", "val", "valid", "validation", "testa"},
    "test": {"test", "testing", "testb"},
}
_NOT_DATA = {".md", ".py", ".sh", ".log", ".bak", ".zip", ".html", ".pdf", ".jsonnet", ".cfg"}
#: Of the file that `astral suggest` writes beside its tasks for Label Studio.
LABELLING_CONFIG_SUFFIX = ".config.xml"
_DOCUMENTATION = {"readme", "license", "licence"}
_CORPUS_SUFFIX = re.compile(r"\.(conll\w*|[ct]sv|jsonl?|ndjson|iob2?|bio|bmes|spacy)\b")


@dataclass(frozen=True)
class Splits:
    train: Path
    dev: Path | None = None
    test: Path | None = None
    #: The data files and folders that lie beside them, in no split.
    unused: tuple[Path, ...] = ()

    @property
    def by_name(self) -> dict[str, Path]:
        """The splits that there are."""
        return {name: path for name in _NAMES if (path := getattr(self, name))}


def is_data(path: Path) -> bool:
    """False for what lies beside a corpus: hidden files, backups, its README, unlabelled text."""
    name = path.name.lower()
    if name.partition(".")[0] in _DOCUMENTATION and not _CORPUS_SUFFIX.search(name):
        return False
    beside = (".", "~$", "__", "unlabelled", "unlabeled")
    has_ending = name.endswith(("~", LABELLING_CONFIG_SUFFIX)) or path.suffix.lower() in _NOT_DATA
    return not (name.startswith(beside) or has_ending)


def split_candidates(folder: Path) -> dict[str, list[Path]]:
    """The entries of `folder` whose names say train, dev or test."""
    found: dict[str, list[Path]] = {split: [] for split in _NAMES}
    for path in sorted(filter(is_data, folder.iterdir())):
        words = set(re.findall("[a-z]+", path.name.lower()))
        named = [split for split, names in _NAMES.items() if words & names]
        # `train_dev.tsv` is neither, and nor is a folder called `training_configs`.
        if len(named) == 1 and (path.is_file() or len(words) == 1):
            found[named[0]].append(path)
    # An OntoNotes release keeps its splits one or two folders down.
    inner = next(
        (folder / name for name in ("data", "v4", "v12") if (folder / name).is_dir()), None
    )
    if inner and not any(found.values()) and not inner.is_symlink():
        below = split_candidates(inner)
        return below if all(path.is_dir() for paths in below.values() for path in paths) else found
    return found


def find_splits(folder: str | PathLike[str]) -> Splits:
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        advice = "; `astral split FILE DIR` makes one from a file" if folder.exists() else ""
        raise AstralError(f"{folder} is not a folder{advice}")
    found = split_candidates(folder)
    for split, paths in found.items():
        if len(paths) > 1:
            names = " and ".join(path.name for path in paths)
            raise AstralError(f"{folder}: {names} could each be the {split} file; keep only one")
    if not found["train"]:
        names = ", ".join(sorted(path.name for path in folder.iterdir())[:10]) or "nothing"
        raise AstralError(
            f"{folder} has no training file, such as train.conll or train.jsonl; it holds {names}. "
            "`astral split FILE DIR` divides one file into train, dev and test"
        )
    chosen = {split: paths[0] for split, paths in found.items() if paths}
    beside = sorted(filter(is_data, chosen["train"].parent.iterdir()))
    return Splits(**chosen, unused=tuple(path for path in beside if path not in chosen.values()))


def split_documents(
    documents: Sequence[Item], fractions: Sequence[float], seed: int
) -> tuple[tuple[Item, ...], ...]:
    """One part for each of `fractions`, which sum to 1, with its documents in their first order.

    A part with a fraction above zero is empty only if there are fewer documents than such parts.
    """
    if not all(share >= 0 for share in fractions) or not math.isclose(sum(fractions), 1):
        shown = ", ".join(f"{share:g}" for share in fractions)
        raise AstralError(f"the parts' shares must be from 0 to 1 and sum to 1, not {shown}")
    wanted = [part for part, share in enumerate(fractions) if share > 0]
    sizes = [0] * len(fractions)
    for part in sorted(wanted, key=lambda part: -fractions[part])[: len(documents)]:
        sizes[part] = 1
    for _ in range(len(documents) - sum(sizes)):
        sizes[max(wanted, key=lambda part: fractions[part] * len(documents) - sizes[part])] += 1
    assignments = [part for part, size in enumerate(sizes) for _ in range(size)]
    random.Random(seed).shuffle(assignments)
    parts: list[list[Item]] = [[] for _ in fractions]
    for document, part in zip(documents, assignments, strict=True):
        parts[part].append(document)
    return tuple(map(tuple, parts))


def hold_out_by_content(documents: Sequence[Document], share: float) -> tuple[Documents, Documents]:
    """The documents to train on, and about `share` of them for dev, chosen by a hash of the text.

    So as a file grows or its labels are corrected, nothing that was trained on moves into dev.

    In a small file the hash may choose no document, and then it chooses sentences instead. Those
    go back to training once there is a document to hold out. It may also choose over a third of
    the file, and then only some sentences of the chosen documents are held out. That is the one
    case in which text that was trained on can later be in dev.
    """
    # A sentence's place is its document's number and its own.
    sentences = {
        (d, s): each for d, doc in enumerate(documents) for s, each in enumerate(doc.sentences)
    }
    chosen = {d for d, document in enumerate(documents) if _hash(document.words) < share}
    dev = {place for place in sentences if place[0] in chosen}
    if not 0 < len(dev) <= len(sentences) / 3:
        hashes = {place: _hash(sentences[place].words) for place in sorted(dev or sentences)}
        dev = {place for place in hashes if hashes[place] < share}
        if not 0 < len(dev) <= len(sentences) / 3:
            dev = {min(hashes, key=hashes.__getitem__)}

    def part(is_dev: bool) -> Documents:
        kept = (
            tuple(each for s, each in enumerate(document.sentences) if ((d, s) in dev) == is_dev)
            for d, document in enumerate(documents)
        )
        pairs = zip(documents, kept, strict=True)
        return tuple(replace(document, sentences=own) for document, own in pairs if own)

    return part(is_dev=False), part(is_dev=True)


def hold_out_shuffled(documents: Sequence[Document], share: float) -> tuple[Documents, Documents]:
    """The split that the first release drew, which its unfinished runs need in order to recover."""
    if len(documents) * share < 0.5:  # one whole document would be too great a share
        documents = [Document(d.text, (s,)) for d in documents for s in d.sentences]
    train, dev = split_documents(documents, (1 - share, share), seed=0)
    return train, dev


def _hash(words: Iterable[str]) -> float:
    """A number from 0 to 1. It ignores where words end, because a corrected label can move that."""
    digest = sha256("".join(words).encode("utf-8", "surrogatepass")).digest()
    return int.from_bytes(digest[:8], "big") / 2**64
