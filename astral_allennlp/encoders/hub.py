"""Finds an encoder's files: in a folder, in the Hugging Face cache, or by downloading them."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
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
#: In order of preference. An index lists the shards of a large checkpoint.
_CHECKPOINTS = (
    *("model.safetensors", "model.safetensors.index.json"),
    *("pytorch_model.bin", "pytorch_model.bin.index.json"),
)
_CONNECT_TIMEOUT_SECONDS = 5


class EncoderUnavailable(AstralError):
    """The encoder is not on this machine, and cannot be downloaded."""


def find_encoder(name: str, revision: str | None = None) -> tuple[Path, str | None]:
    """The folder that holds the encoder's files, and its commit on the hub if it came from there.

    The network is used only if the cache lacks the commit `revision`, or, when no revision is
    given, has no copy of the encoder at all.
    """
    from huggingface_hub import constants
    from huggingface_hub.utils import HFValidationError, validate_repo_id

    if os.path.isdir(folder := os.path.expanduser(name)):  # noqa: PTH111, PTH112 - any string
        return Path(folder), None
    try:
        validate_repo_id(name)
    except HFValidationError:
        raise _unavailable(name, "it is neither a folder nor a Hugging Face id.") from None

    usual = Path(constants.HF_HUB_CACHE)
    if not (snapshot := _cached_snapshot(usual, name, revision)):
        cache = writable_or_temporary(usual, "huggingface")
        if cache != usual:  # the hub's downloader keeps files of its own in the home folder
            os.environ.setdefault("HF_XET_CACHE", str(cache / "xet"))
        cache.mkdir(parents=True, exist_ok=True)
        # Of several processes that start together, one downloads and the others wait.
        with FileLock(cache / f".astral-{_cache_name(name)}.lock"):
            snapshot = _cached_snapshot(cache, name, revision) or _download(cache, name, revision)
    return snapshot, snapshot.name


def has_vocabulary(folder: Path) -> bool:
    return any((folder / file).is_file() for file in VOCABULARY_FILES)


def _cache_name(name: str) -> str:
    return f"models--{name.replace('/', '--')}"


def _cached_snapshot(cache: Path, name: str, revision: str | None) -> Path | None:
    """A whole copy of `revision`. With none given, of the main branch or else the newest."""
    repository = cache / _cache_name(name)
    with suppress(OSError, ValueError, KeyError):  # there is no cache, or an index is damaged
        snapshots = [each for each in (repository / "snapshots").iterdir() if _is_whole(each)]
        by_commit = {snapshot.name: snapshot for snapshot in snapshots}
        reference = repository / "refs" / (revision or "main")
        commit = reference.read_text().strip() if reference.is_file() else revision
        if commit in by_commit or revision:
            return by_commit.get(commit or "")
        return max(snapshots, key=os.path.getmtime, default=None)
    return None


def _is_whole(snapshot: Path) -> bool:
    """Weights are downloaded last, so an interrupted download lacks some of them."""
    checkpoint = next(filter(Path.is_file, map(snapshot.joinpath, _CHECKPOINTS)), None)
    if checkpoint is None or not has_vocabulary(snapshot):
        return False
    files = _shards(checkpoint) if checkpoint.suffix == ".json" else []
    return all((snapshot / file).is_file() for file in ("config.json", *files))


def _shards(index: Path) -> list[str]:
    return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))


def _download(cache: Path, name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, revision=revision, cache_dir=cache))

    def size(file: str) -> int | None:
        return _size_on_hub(name, revision, file)

    try:
        checkpoint = next((file for file in _CHECKPOINTS if size(file) is not None), None)
        if checkpoint is None:
            raise _unavailable(name, f"the hub has no {_CHECKPOINTS[0]} or other weights for it.")
        weights = _shards(fetch(checkpoint)) if checkpoint.endswith(".json") else [checkpoint]
        total = sum(size(file) or 0 for file in weights)
        amount = decimal(total) if total else "size unknown"
        log.info(f"Downloading the encoder {name} ({amount}) to {cache}. This happens only once.")
        for file in (*_SETTINGS_FILES, *VOCABULARY_FILES):
            if size(file) is not None:
                fetch(file)
        for file in weights:
            fetch(file)
        return fetch(checkpoint).parent
    except AstralError:
        raise
    # The hub's client lets through the errors of whichever HTTP library its version uses.
    except Exception as error:
        raise _unavailable(name, _explain(error, revision)) from error


def _size_on_hub(name: str, revision: str | None, file: str) -> int | None:
    """None if there is no such file, and 0 if its size is not given.

    With no network this fails at once, where a download would go on retrying.
    """
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.utils import HfHubHTTPError, RepositoryNotFoundError, RevisionNotFoundError

    timeout: Any = _CONNECT_TIMEOUT_SECONDS, getattr(constants, "HF_HUB_ETAG_TIMEOUT", 10)
    try:
        metadata = get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=timeout)
    except (RepositoryNotFoundError, RevisionNotFoundError):
        raise
    except HfHubHTTPError as error:
        # The hub says which file is missing in a header, but a mirror of it gives only a status.
        if getattr(error.response, "status_code", None) in (403, 404):
            return None
        raise
    return getattr(metadata, "size", None) or 0


def _explain(error: Exception, revision: str | None) -> str:
    from huggingface_hub.utils import RepositoryNotFoundError, RevisionNotFoundError

    if isinstance(error, RepositoryNotFoundError):
        return (
            "there is no such folder, and no such public model on the Hugging Face hub. "
            "For a private or gated model, set HF_TOKEN."
        )
    export = (
        "run `astral export MODEL whole.tar.gz` (for example `astral export en whole.tar.gz`), "
        "and use that archive here."
    )
    if isinstance(error, RevisionNotFoundError):
        return (
            f"the hub no longer has revision {revision}, which this model was trained over. "
            f"On a machine that has it cached, {export}"
        )
    reason = str(error).strip().partition("\n")[0] or type(error).__name__
    return (
        f"it is not in the Hugging Face cache, and downloading it failed ({reason}). "
        f"Connect this machine and try again. Or, on a connected machine, {export} "
        "To train offline, set ASTRAL_ENCODER to a folder that holds the encoder."
    )


def _unavailable(name: str, reason: str) -> EncoderUnavailable:
    return EncoderUnavailable(f"The encoder {name!r} could not be loaded: {reason}")
