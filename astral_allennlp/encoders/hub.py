"""Finds an encoder's files: in a folder, in the Hugging Face cache, or by downloading them."""

import json
import os
import time
from fnmatch import fnmatch
from pathlib import Path

from rich.filesize import decimal

from astral_allennlp.cache import writable_or_temporary
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log

#: A tokenizer's vocabulary is in one of these.
VOCABULARY_FILES = (
    *("tokenizer.json", "vocab.txt", "vocab.json"),
    *("spm.model", "spiece.model", "sentencepiece.bpe.model", "tokenizer.model"),
)
_SETTINGS_FILES = (
    *("config.json", "tokenizer_config.json", "special_tokens_map.json"),
    *("added_tokens.json", "merges.txt"),
)
#: In order of preference. A large checkpoint is in shards, which an index lists.
_CHECKPOINTS = "model.safetensors", "pytorch_model.bin"
_TIMEOUT_SECONDS = 10
#: The hub's client waits and tries again for a file, but not for the list of files.
_BUSY_STATUSES, _PAUSES_SECONDS = (429, 500, 502, 503, 504), (1, 4, 16)


def find_encoder(name: str, revision: str | None = None) -> tuple[Path, str | None]:
    """The folder that holds the encoder's files, and its commit on the hub if it came from there.

    The network is used only if the cache lacks the commit `revision`, or, when no revision is
    given, has no copy of the encoder at all.
    """
    if os.path.isdir(folder := os.path.expanduser(name)):  # noqa: PTH111, PTH112 - any string
        return Path(folder), None
    from huggingface_hub import constants

    usual = Path(constants.HF_HUB_CACHE)
    try:
        if not (snapshot := _cached_snapshot(usual, name, revision)):
            cache = writable_or_temporary(usual, "huggingface")
            if cache != usual:  # the hub's downloader keeps files of its own in the home folder
                os.environ.setdefault("HF_XET_CACHE", str(cache / "xet"))
            snapshot = _cached_snapshot(cache, name, revision) or _download(cache, name, revision)
    # The hub's client lets through the errors of whichever HTTP library its version uses.
    except Exception as error:
        reason = _explain(error, revision)
        raise AstralError(f"The encoder {name!r} could not be loaded: {reason}") from error
    return snapshot, snapshot.name


def has_vocabulary(folder: Path) -> bool:
    return any((folder / file).is_file() for file in VOCABULARY_FILES)


def weight_files(folder: Path) -> list[Path]:
    """Those of the preferred checkpoint. There are none unless the folder has all of them."""
    for name in _CHECKPOINTS:
        files, index = [folder / name], folder / f"{name}.index.json"
        if index.is_file() and not files[0].is_file():
            shards = json.loads(index.read_bytes())["weight_map"].values()
            files = [folder / shard for shard in sorted(set(shards))]
        if all(map(Path.is_file, files)):
            return files
    return []


def _cached_snapshot(cache: Path, name: str, revision: str | None) -> Path | None:
    """A whole copy of `revision`. With none given, of the main branch or else of any commit."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.file_download import repo_folder_name

    repository = cache / repo_folder_name(repo_id=name, repo_type="model")
    if not os.path.isdir(repository):  # noqa: PTH112 - Path's raises if it may not be entered
        return None
    commits = (each.name for each in sorted(repository.glob("snapshots/*")))
    for commit in [revision] if revision else ["main", *commits]:
        if isinstance(config := try_to_load_from_cache(name, "config.json", cache, commit), str):
            snapshot = Path(config).parent
            if has_vocabulary(snapshot) and weight_files(snapshot):
                return snapshot
    return None


def _download(cache: Path, name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    sizes = _list_files(name, revision)
    # Repositories also hold the same weights for other libraries, which would double the download.
    patterns = ([each, f"{each}.index.json", each.replace(".", "-*.")] for each in _CHECKPOINTS)
    choices = (
        [file for each in some for file in sizes if fnmatch(file, each)] for some in patterns
    )
    if not (weights := next(filter(None, choices), None)):
        raise AstralError(f"the hub has no {_CHECKPOINTS[0]} or other weights for it.")
    total = sum(sizes[file] for file in weights)
    amount = decimal(total) if total else "size unknown"
    log.info(f"Downloading the encoder {name} ({amount}) to {cache}. This happens only once.")
    # The weights come last, so that a copy that has them is whole.
    for file in (*filter(sizes.__contains__, _SETTINGS_FILES + VOCABULARY_FILES), *weights):
        path = hf_hub_download(name, file, revision=revision, cache_dir=cache)
    return Path(path).parent


def _list_files(name: str, revision: str | None) -> dict[str, int]:
    """Each file's size in bytes, or 0 if that is not given. With no network it fails at once."""
    from huggingface_hub import HfApi
    from huggingface_hub.errors import HfHubHTTPError

    pauses = list(_PAUSES_SECONDS)
    while True:
        try:
            found = HfApi().model_info(
                name, revision=revision or "main", files_metadata=True, timeout=_TIMEOUT_SECONDS
            )
            return {file.rfilename: file.size or 0 for file in found.siblings or ()}
        except HfHubHTTPError as error:
            if not pauses or error.response.status_code not in _BUSY_STATUSES:
                raise
            time.sleep(pauses.pop(0))


def _explain(error: BaseException, revision: str | None) -> str:
    from huggingface_hub import errors

    # That error says only that the file is not cached, and holds the reason why.
    if isinstance(error, errors.LocalEntryNotFoundError):
        error = error.__cause__ or error
    export = (
        "run `astral export MODEL whole.tar.gz` (for example `astral export en whole.tar.gz`), "
        "and use that archive here."
    )
    match error:
        case AstralError():
            return str(error)
        case errors.HFValidationError():
            return "it is neither a folder nor a Hugging Face id."
        case errors.RepositoryNotFoundError():
            return (
                "there is no such folder, and no such public model on the Hugging Face hub. "
                "For a private or gated model, set HF_TOKEN."
            )
        case errors.RevisionNotFoundError():
            return (
                f"the hub no longer has revision {revision}, which this model was trained over. "
                f"On a machine that has it cached, {export}"
            )
        case errors.HfHubHTTPError(response=response):
            reason = (
                f"the hub, or a proxy, answered {response.status_code} {response.reason_phrase}"
            )
        case _:
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
    return (
        f"it is not in the Hugging Face cache, and downloading it failed ({reason}). "
        f"Try again when the hub can be reached. Or, on a connected machine, {export} "
        "To train offline, set ASTRAL_ENCODER to a folder that holds the encoder."
    )
