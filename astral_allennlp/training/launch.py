"""`train`: runs AllenNLP's own training from Python, and for the `astral train` command."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from astral_allennlp.archive.config import CONFIG_NAME, config_objects, encoder_names, parse_config
from astral_allennlp.archive.location import ARCHIVE_NAME, find_model
from astral_allennlp.corpus.datasets import join_datasets, parsing_each_file_once
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath, atomic_write, refuse_to_overwrite
from astral_allennlp.loading import load
from astral_allennlp.messages import log
from astral_allennlp.training import run_config, run_folder
from astral_allennlp.training.inputs import Data, TrainingData, Unlabelled
from astral_allennlp.training.random_state import keeping_random_state

if TYPE_CHECKING:
    from astral_allennlp.loading import StoredTagger


def train(
    data: Data,
    output: AnyPath,
    config: AnyPath | None = None,
    start: AnyPath | None = None,
    unlabelled: Unlabelled | None = None,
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
            `{"train": records, "dev": records}` gives the splits; otherwise a tenth is held out,
            or a small set is cross-validated.
        config: The name of a shipped config, such as `lite`, or a Jsonnet file built on one.
            Without one, the data decides: `nested` for nested labels, `small` for a small English
            set, `small_multi` for any other small set, and otherwise `conll`. Labels that are not
            English get a multilingual encoder. With `start`, it is that model's own network.
        start: A model to go on from, such as `en`. It keeps its types, and learns the new ones.
        unlabelled: Text of the same kind to learn from too: paths, strings or records.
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
    return load(
        train_archive(
            data, output, config, start, settings, known_types, recover, force, unlabelled
        )
    )


def train_archive(
    data: Data,
    output: AnyPath,
    config: AnyPath | None,
    start: AnyPath | None,
    settings: Mapping[str, Any],
    known_types: Iterable[str] | None = None,
    recover: bool = False,
    force: bool = False,
    unlabelled: Unlabelled | None = None,
) -> Path:
    """As `train`, but gives the archive's path without loading it."""
    folder = Path(output).expanduser().resolve()
    check_output(folder, recover, force)
    start = start or os.environ.get("ASTRAL_START")
    start = find_model(start) if start else None
    inputs = TrainingData.gather(data, known_types, unlabelled, folder)
    paths = [value for value in settings.values() if isinstance(value, str | os.PathLike)]
    refuse_to_overwrite(folder, [p for p in (config, start, *paths) if p and _is_path(p)])
    with (
        nullcontext() if recover else run_folder.starting_afresh(folder),
        allennlp_in_process(),
        parsing_each_file_once(inputs.corpora),
    ):
        from allennlp.commands.train import train_model
        from allennlp.common import Params

        _write_inputs(inputs.files, folder)
        if config is None and not start and _began_as_default(folder, inputs, settings):
            config = run_config.DEFAULT_CONFIG
        jsonnet, params = choose_config(config, inputs, start, settings)
        _write_inputs({folder / run_folder.JSONNET_NAME: jsonnet}, folder)
        if run_folder.has_begun(folder) and run_config.is_shipped(config):
            # The shipped config may have changed since the release that began the run.
            params = parse_config((folder / CONFIG_NAME).read_bytes())
        train_model(Params(params), str(folder), recover, include_package=["astral_allennlp"])
    return folder / ARCHIVE_NAME


def choose_config(
    config: AnyPath | None, inputs: TrainingData, start: Path | None, settings: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """The Jsonnet of a run, and what it evaluates to."""
    from astral_allennlp.training.config_choice import better_than_default

    if inputs.unlabelled:
        settings = {**settings, "unlabelled": inputs.unlabelled}
    jsonnet = run_config.compose_config(config, join_datasets(inputs.datasets), start, settings)
    params = run_config.evaluate(jsonnet)
    reads_pieces = any("pieces_from" in section for section in config_objects(params))
    if settings.get("encoder") and not (reads_pieces or encoder_names(params)):
        raise AstralError("This network has no encoder, so leave the setting `encoder` out.")
    if config is None and not start and (choice := better_than_default(params, settings)):
        log.info(choice.notice)
        return choose_config(choice.config, inputs, start, {**settings, **choice.settings})
    return jsonnet, params


def _began_as_default(folder: Path, inputs: TrainingData, settings: Mapping[str, Any]) -> bool:
    """Whether a stopped run has the default config, which its data might not be given today."""
    stored = folder / run_folder.JSONNET_NAME
    if not (run_folder.has_begun(folder) and stored.exists()):
        return False
    default, _ = choose_config(run_config.DEFAULT_CONFIG, inputs, None, settings)
    return stored.read_text(encoding="utf-8") == default


def _is_path(value: AnyPath) -> bool:
    """A bare word, such as `lite`, is a name even if a folder is also called that."""
    return not (isinstance(value, str) and value.isidentifier())


def check_output(folder: Path, recover: bool, force: bool) -> None:
    if recover and force:
        raise AstralError("A run can be recovered or replaced, but not both.")
    if folder.is_file() or (any(folder.glob("*")) and not run_folder.is_run(folder)):
        raise AstralError(f"{folder} exists and is not a run's folder. Name a new or empty one.")
    if any(folder.glob("*")) and not (recover or force):
        raise AstralError(
            f"{folder} already holds a run. Name another folder, go on with it by --recover, "
            "or replace it by --force (in Python, recover=True or force=True)."
        )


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


@cache
def _register_components() -> None:
    from allennlp.common.plugins import import_plugins
    from allennlp.common.util import import_module_and_submodules

    import_plugins()
    import_module_and_submodules("astral_allennlp")


@contextmanager
def allennlp_in_process() -> Iterator[None]:
    """Registers our components, and afterwards undoes what AllenNLP does to the process.

    It takes over logging and seeds every generator, as if no other code were running.
    """
    with ExitStack() as stack:
        stack.callback(logging.setLoggerClass, logging.getLoggerClass())
        stack.callback(setattr, sys, "excepthook", sys.excepthook)
        stack.enter_context(keeping_random_state())
        for logger in (logging.getLogger(), logging.getLogger("tqdm")):
            stack.callback(_restore_logger, logger, logger.handlers, logger.level)
            logger.handlers = []
        _register_components()
        from allennlp.common.checks import ConfigurationError

        try:
            yield
        except ConfigurationError as error:
            raise AstralError(str(error)) from error


def _restore_logger(logger: logging.Logger, handlers: list[logging.Handler], level: int) -> None:
    for handler in logger.handlers:
        handler.close()
    logger.handlers = handlers
    logger.setLevel(level)
