"""What a run learns from: paths, or records in memory that become files in its folder."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from astral_allennlp.corpus.datasets import Dataset, parse_datasets
from astral_allennlp.corpus.formats import tokens
from astral_allennlp.corpus.reading import Corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath, refuse_to_overwrite
from astral_allennlp.sources.text_files import STANDARD_INPUT, plain_suffix
from astral_allennlp.sources.texts import KIND_BY_SUFFIX
from astral_allennlp.training.run_config import to_plain_value
from astral_allennlp.training.run_folder import RECORDS_NAME

#: A path or several, labelled records, or by the name of each split, its records or its corpus.
Data = AnyPath | Iterable[Any] | Mapping[str, Iterable[Any] | Corpus]
#: A path or several, texts, or records that hold texts.
Unlabelled = AnyPath | Iterable[Any]


@dataclass(frozen=True)
class TrainingData:
    datasets: list[Dataset]
    unlabelled: list[Path]
    #: The text of each file that must first be written, for records in memory.
    files: dict[Path, str]
    #: The corpora that were given as they are. Training takes these, and their files are only
    #: copies, by which a stopped run knows its data again and `allennlp train` can repeat it.
    corpora: dict[Path, Corpus]

    @classmethod
    def gather(
        cls,
        data: Data,
        known_types: Iterable[str] | None,
        unlabelled: Unlabelled | None,
        folder: Path,
    ) -> "TrainingData":
        """Refuses any input that a run in `folder` would overwrite."""
        datasets, files = _labelled(data, folder)
        if known_types is not None:
            names = known_types.split(",") if isinstance(known_types, str) else known_types
            types = frozenset(names)
            datasets = [replace(dataset, types=dataset.types or types) for dataset in datasets]
        texts, text_files = ([], {}) if unlabelled is None else _unlabelled(unlabelled, folder)
        splits = data.items() if isinstance(data, Mapping) else ()
        corpora = {_file(folder, split): each for split, each in splits if isinstance(each, Corpus)}
        return cls(datasets, texts, files | text_files, corpora)


def _labelled(data: Data, folder: Path) -> tuple[list[Dataset], dict[Path, str]]:
    if not isinstance(data, Mapping):
        items = _items(data)
        if items and all(isinstance(item, str | os.PathLike) for item in items):
            parsed = (each for item in items for each in parse_datasets(os.fspath(item)))
            datasets = [dataset.resolved() for dataset in parsed]
            refuse_to_overwrite(folder, [dataset.path for dataset in datasets])
            read_whole = [dataset.path for dataset in datasets if not dataset.has_splits]
            refuse_to_overwrite(folder, read_whole, or_inside=True)
            return datasets, {}
        data = {"train": items}
    if "train" not in data or not data.keys() <= {"train", "dev", "validation", "test"}:
        raise AstralError(
            f"Records by split go under train, dev and test, not {', '.join(map(str, data))}."
        )
    files = {_file(folder, split): _json_lines(rows) for split, rows in data.items()}
    return [Dataset(folder / RECORDS_NAME)], files


def _file(folder: Path, name: str) -> Path:
    return folder / RECORDS_NAME / f"{name}.jsonl"


def _unlabelled(unlabelled: Unlabelled, folder: Path) -> tuple[list[Path], dict[Path, str]]:
    """A list holds paths if at least half of its strings exist or end as a file's name does.

    One is not enough: among many texts, some are a link or a single word.
    """
    items = _items(unlabelled)
    if not items:
        raise AstralError("`unlabelled` is empty. Give some text, or leave it out.")
    has_path = isinstance(unlabelled, str) or any(isinstance(each, os.PathLike) for each in items)
    if has_path or 2 * sum(map(_is_path, items)) >= len(items):
        if not all(isinstance(item, str | os.PathLike) for item in items):
            raise AstralError("`unlabelled` mixes paths with records. Give one kind or the other.")
        paths = [Path(item).expanduser() for item in items]
        paths = [path if path == STANDARD_INPUT else path.resolve() for path in paths]
        refuse_to_overwrite(folder, paths, or_inside=True)
        return paths, {}
    path = _file(folder, "unlabelled")
    records = ({"text": item} if isinstance(item, str) else item for item in items)
    return [path], {path: _json_lines(records)}


def _is_path(item: Any) -> bool:
    if not isinstance(item, str):
        return False
    is_named_as_a_file = " " not in item and plain_suffix(Path(item)) in KIND_BY_SUFFIX
    # Unlike `Path.exists`, this does not raise for a text that is too long to be a file's name.
    return is_named_as_a_file or (item.strip("./") != "" and os.path.exists(item))  # noqa: PTH110


def _items(given: Any) -> list[Any]:
    if isinstance(given, str | os.PathLike):
        return [given]
    is_dataframe = hasattr(given, "itertuples")
    return given.to_dict("records") if is_dataframe else list(given)


def _json_lines(records: Iterable[Any] | Corpus) -> str:
    if isinstance(records, Corpus):
        # Unlike BIO, BIOES says where an entity ends beside an unknown word.
        records = tokens.write(records.documents, "BIOES")
    lines = []
    for number, record in enumerate(_items(records), 1):
        match record:
            case (str(text), {**annotations}):  # as spaCy's training examples are written
                record = {"text": text, **annotations}
        if not isinstance(record, Mapping):
            raise AstralError(f"Record {number} must be a dict, not {record!r:.80}.")
        lines.append(json.dumps(dict(record), default=to_plain_value) + "\n")
    return "".join(lines)
