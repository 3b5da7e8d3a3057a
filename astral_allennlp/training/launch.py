"""`train`: runs AllenNLP's own training from Python, and for the `astral train` command."""

import json
import logging
import os
import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from astral_allennlp.archive.config import encoder_names, sections
from astral_allennlp.archive.location import ARCHIVE_NAME, find_model
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath, atomic_write, refuse_to_overwrite
from astral_allennlp.loading import load
from astral_allennlp.plugin.datasets import Dataset, join_datasets, parse_datasets
from astral_allennlp.training import recipe, run_folder

if TYPE_CHECKING:
    from astral_allennlp.loading import StoredTagger

_PACKAGES = ["astral_allennlp.plugin", "astral_allennlp.training"]

#: A path or several, labelled records, or records by the name of their split.
Data = AnyPath | Iterable[Any] | Mapping[str, Iterable[Any]]


def train(
    data: Data,
    output: AnyPath,
    config: AnyPath = recipe.DEFAULT_CONFIG,
    start: AnyPath | None = None,
    unlabelled: None = None,
    *,
    known_types: Iterable[str] | None = None,
    recover: bool = False,
    force: bool = False,
    **settings: Any,
) -> "StoredTagger":
    """Trains a tagger in the folder `output`, and returns it loaded.

    Args:
        data: A file or folder, or a list of them; `"news=PER,LOC"` labels only those types.
            Or records in any JSON format that we read, such as a list of dicts or a DataFrame.
            `{"train": records, "dev": records}` gives the splits; otherwise a tenth is held out.
        config: The name of a shipped config, such as `lite`, or a Jsonnet file built on one.
        start: A model to go on from, such as `en`. It keeps its types, and learns the new ones.
        unlabelled: Reserved for self-training.
        known_types: The types that `data` labels, where a path does not list its own.
        recover: Goes on with the stopped run in `output`.
        force: Replaces an earlier run in `output`.
        settings: The config's own, such as `epochs=3` or `encoder="FacebookAI/xlm-roberta-base"`.

    >>> from astral_allennlp import train
    >>> cities = ["Lima", "Oslo", "Pune", "Riga", "Doha", "Kobe", "Faro", "Bern"]
    >>> records = [{"text": f"Fly to {city}.", "label": [[7, 11, "CITY"]]} for city in cities]
    >>> train(records, "runs/cities", config="lite", epochs=1, min_batches=5)  # doctest: +ELLIPSIS
    train: ...
    <Tagger of CITY from ...model.tar.gz>
    """
    if unlabelled is not None:
        raise AstralError("Training cannot use unlabelled text yet, so leave `unlabelled` out.")
    return load(train_archive(data, output, config, start, settings, known_types, recover, force))


def train_archive(
    data: Data,
    output: AnyPath,
    config: AnyPath,
    start: AnyPath | None,
    settings: Mapping[str, Any],
    known_types: Iterable[str] | None = None,
    recover: bool = False,
    force: bool = False,
) -> Path:
    """As `train`, but gives the archive's path without loading it."""
    folder = Path(output).expanduser().resolve()
    _check_output(folder, recover, force)
    start = start or os.environ.get("ASTRAL_START")
    earlier = find_model(start) if start else None
    datasets, files = _gather_data(data, folder)
    paths = [value for value in settings.values() if isinstance(value, str | os.PathLike)]
    inputs = [config, earlier, *(dataset.path for dataset in datasets if not files), *paths]
    refuse_to_overwrite(folder, [path for path in inputs if path and _is_path(path)])
    refuse_to_overwrite(
        folder, [d.path for d in datasets if not files and not d.has_splits], or_inside=True
    )
    if known_types is not None:
        types = frozenset(known_types.split(",") if isinstance(known_types, str) else known_types)
        datasets = [replace(dataset, types=dataset.types or types) for dataset in datasets]

    with _restoring_global_state():
        jsonnet = recipe.compose_recipe(config, join_datasets(datasets), earlier, settings)
        params = recipe.evaluate(jsonnet)
        reads_pieces = any("pieces_from" in section for section in sections(params))
        if settings.get("encoder") and not (reads_pieces or encoder_names(params)):
            raise AstralError("This network has no encoder, so leave the setting `encoder` out.")
        with nullcontext() if recover else run_folder.starting_afresh(folder):
            _write_inputs({folder / run_folder.RECIPE_NAME: jsonnet, **files}, folder)
            _run_allennlp(params, folder, recover)
    return folder / ARCHIVE_NAME


def _is_path(value: AnyPath) -> bool:
    """A bare word, such as `lite`, is a name even if a folder is also called that."""
    return not (isinstance(value, str) and value.isidentifier())


def _check_output(folder: Path, recover: bool, force: bool) -> None:
    if recover and force:
        raise AstralError("A run can be recovered or replaced, but not both.")
    if folder.is_file() or (any(folder.glob("*")) and not run_folder.is_run(folder)):
        raise AstralError(f"{folder} exists and is not a run's folder. Name a new or empty one.")
    if any(folder.glob("*")) and not (recover or force):
        raise AstralError(
            f"{folder} already holds a run. Name another folder, go on with it by --recover, "
            "or replace it by --force (in Python, recover=True or force=True)."
        )


def _gather_data(data: Data, folder: Path) -> tuple[list[Dataset], dict[Path, str]]:
    """The datasets, and the text of any files that must first be written for records in memory."""
    if not isinstance(data, Mapping):
        items = [data] if isinstance(data, str | os.PathLike) else _rows(data)
        if items and all(isinstance(item, str | os.PathLike) for item in items):
            datasets = [each for item in items for each in parse_datasets(os.fspath(item))]
            return [dataset.resolved() for dataset in datasets], {}
        data = {"train": items}
    if "train" not in data or not data.keys() <= {"train", "dev", "validation", "test"}:
        raise AstralError(
            f"Records by split go under train, dev and test, not {', '.join(map(str, data))}."
        )
    records = folder / run_folder.RECORDS_NAME
    files = {records / f"{split}.jsonl": _json_lines(rows) for split, rows in data.items()}
    return [Dataset(records)], files


def _rows(records: Any) -> list[Any]:
    is_dataframe = hasattr(records, "itertuples")
    return records.to_dict("records") if is_dataframe else list(records)


def _json_lines(records: Iterable[Any]) -> str:
    lines = []
    for number, record in enumerate(_rows(records), 1):
        match record:
            case (str(text), {**annotations}):  # as spaCy's training examples are written
                record = {"text": text, **annotations}
        if not isinstance(record, Mapping):
            raise AstralError(f"Record {number} must be a dict, not {record!r:.80}.")
        lines.append(json.dumps(dict(record), default=recipe.to_plain_value) + "\n")
    return "".join(lines)


def _write_inputs(files: Mapping[Path, str], folder: Path) -> None:
    """A run that has a checkpoint keeps the files that it began with."""
    has_begun = run_folder.has_begun(folder)
    for path, text in files.items():
        if not (has_begun and path.exists()):
            with atomic_write(path) as temporary:
                temporary.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            raise AstralError(
                f"To recover a run, give the data and settings that it began with: see {path}."
            )


def _run_allennlp(params: dict[str, Any], folder: Path, recover: bool) -> None:
    from allennlp.commands.train import train_model
    from allennlp.common import Params
    from allennlp.common.checks import ConfigurationError

    _register_components()
    try:
        train_model(Params(params), str(folder), recover, include_package=_PACKAGES)
    except ConfigurationError as error:
        raise AstralError(str(error)) from error


@cache
def _register_components() -> None:
    from allennlp.common.plugins import import_plugins
    from allennlp.common.util import import_module_and_submodules

    import_plugins()
    for package in _PACKAGES:
        import_module_and_submodules(package)


@contextmanager
def _restoring_global_state() -> Iterator[None]:
    """AllenNLP takes over logging and seeds every generator, as if it owned the process."""
    import numpy
    import torch

    with ExitStack() as stack:
        stack.callback(logging.setLoggerClass, logging.getLoggerClass())
        stack.callback(setattr, sys, "excepthook", sys.excepthook)
        stack.callback(random.setstate, random.getstate())
        stack.callback(numpy.random.set_state, numpy.random.get_state())
        stack.enter_context(torch.random.fork_rng(devices=[]))
        for logger in (logging.getLogger(), logging.getLogger("tqdm")):
            stack.callback(_restore_logger, logger, logger.handlers, logger.level)
            logger.handlers = []
        yield


def _restore_logger(logger: logging.Logger, handlers: list[logging.Handler], level: int) -> None:
    for handler in logger.handlers:
        handler.close()
    logger.handlers = handlers
    logger.setLevel(level)
